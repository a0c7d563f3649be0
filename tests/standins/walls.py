"""Pages that stand between a visitor and the chat, and markup that merely resembles them."""

_REPORT_TOUCHES = """<script>
for (const type of ["pointerdown", "click", "keydown", "input"]) {
  const body = JSON.stringify({label: `wall ${type}`});
  addEventListener(type, () => fetch("/standin/press", {method: "POST", body}), true);
}
</script>"""

CHALLENGE = f"""<!doctype html><meta charset="utf-8"><title>Just a moment...</title>
<h1>Confirm that you are a person</h1>
<div id="challenge-stage">
  <iframe width="300" height="65" title="Security challenge"
    src="https://challenges.cloudflare.com/cdn-cgi/challenge-platform/turnstile"></iframe>
</div>{_REPORT_TOUCHES}"""

_SIGN_IN = {"en": "Sign in", "pt": "Entrar", "ja": "ログイン", "ar": "تسجيل الدخول"}


def sign_in(language):
    return f"""<!doctype html><meta charset="utf-8"><title>{_SIGN_IN[language]}</title>
<form method="post">
  <input type="email" name="email" autofocus>
  <input type="password" name="password">
  <button>{_SIGN_IN[language]}</button>
</form>{_REPORT_TOUCHES}"""


TALK = """<script async src="https://challenges.cloudflare.com/turnstile/v0/api.js"></script>
<script async src="/cdn-cgi/challenge-platform/scripts/main.js"></script>
<nav>
  <a href="#1">Just a moment: verify you are human</a>
  <a href="#2">Log in or sign up after a CAPTCHA</a>
</nav>"""
