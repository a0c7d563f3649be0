"""Values that are plainly no secret though a secret's name stands beside them.

None of these shapes has room for a random part, so a real key never fits one.
"""

import re

from cdpchat_policy.checks.names import word_set
from cdpchat_policy.checks.spelling import is_made_of_identifiers

_NUMBER = r"v?\d{1,4}\.\d{1,4}(?:\.(?:\d{1,5}|x))?(?:-[\w.-]+)?(?:\+[a-z]+[\d.]*)?"
_RANGE = rf"[~^>=<]*{_NUMBER}(?:(?:, ?| \|\| | - | )[~^>=<]*(?:{_NUMBER}|\d+))*"
# A lock file's version, perhaps with its peers, or its package. `Winter@1.2.3` may be a password.
_PACKAGE = re.compile(
    rf"(?:workspace:|catalog:|(?:npm:@?|@)[a-z][a-z\d./_-]*@"
    rf"|[a-z\d.-]*(?:token|secret|password|credential|key|auth)[a-z\d.-]*@(?=\d+\.\d+\.\d))?"
    rf"{_RANGE}(?:\((?:@?[a-z][a-z\d./_-]*@\d+\.\d+\.\d|patch_hash=).*)?"
)
_REDIRECTION = re.compile(r"[12&]?>>?(?:&[12]|/dev/\w+|\$null|nul|/tmp/[\w./-]+)(?:\W.*)?")
# The rest of a call or a query, after a value that is none.
_AFTER_NOTHING = re.compile(r"(?:None|null|nil|undefined|[Tt]rue|[Ff]alse)[),;&}\]].*")
_ALGORITHM = re.compile(r"A\d{3}(?:CBC-HS\d{3}|GCM(?:KW)?|KW)|RSA-OAEP-\d{3}")

_MODEL_FAMILY = re.compile(
    r"(?:^|[/:.])(?:(?:chat)?gpt|o\d|claude|gemini|gemma|llama|m[a-z]{1,4}[sx]tral|qwen|deepseek"
    r"|grok|glm|kimi|phi|sonar|command-[ar]|text-embedding|whisper|dall-e|voyage)[\d.]*[:-]"
)
_RELEASE = re.compile(r"[a-z]-?v?\d\.\d\b|-\d{1,3}b\b|-v\d\b")
_MODEL_PIECE = re.compile(r"[a-z]{1,12}\d?|[a-z]?\d{1,4}[a-z]?|\dx\d{1,2}b|20\d{6}")

_RUNS = ["1234567890"[:length] for length in range(10, 2, -1)]
_COUNTING = f"(?:0?(?:{'|'.join(_RUNS)})|456|789|abcde|abcd|abc|def|ef|xyz)"
_ONLY_COUNTING = re.compile(rf"(?:(?:sk|pk|key|tok(?:en)?)[_-])?(?:{_COUNTING}[_-]?){{2,8}}")
_COUNTER = re.compile(rf"\d|0+\d|{_COUNTING}{{1,2}}")
_WORD = re.compile(rf"([a-z]2[a-z]|[a-z]{{1,15}}?)(?:\d|{_COUNTING}{{1,2}})?")
_LENGTH = re.compile(r"(?<=[_-])\d{2,3}[_-]?(?=bits?\b|bytes?\b|char)")
_OF_A_TEST = word_set("""
    test testing demo synthetic stub fixture bogus unused invalid wrong expired e2e harmless
""")
_OF_A_TOKEN = word_set("access refresh token tok key apikey api auth bearer session")
_TEST_WORD = re.compile(r"(?:test|wrong|invalid)(?:pass(?:word)?|secret|token|key)(?:\d|123)")
# What containers are started with when nobody has chosen a password.
_DEFAULTS = word_set("postgres postgresql mysql mariadb minioadmin rabbitmq keycloak clickhouse")


def is_no_password(value: str) -> bool:
    """A version, a piece of code, or a value that says that it is made up for a test."""
    shapes = (_PACKAGE, _REDIRECTION, _AFTER_NOTHING, _ALGORITHM, _TEST_WORD)
    if value in _DEFAULTS or any(shape.fullmatch(value) for shape in shapes):
        return True
    return ("-" in value or "_" in value) and bool(_words(value) & _OF_A_TEST)


def is_no_key(value: str) -> bool:
    """What a person might choose as a password, but nobody is given as a key."""
    if _ONLY_COUNTING.fullmatch(value) or _is_model(value.lower()):
        return True
    words = _words(value)
    if "secret" in words:  # People do sign with `super_secret_123`.
        return not re.search(r"\d\d", _LENGTH.sub("", value))
    is_token = words & _OF_A_TOKEN or (words and value.startswith(("at-", "rt-", "sk-")))
    return bool(is_token) and value[-1].isdigit()


def _words(value: str) -> set[str]:
    """The words of a name such as `access-token-2`, or none if it is anything else."""
    words = []
    for piece in re.split("[_-]", _LENGTH.sub("", value)):
        if _COUNTER.fullmatch(piece):
            continue
        if not (word := _WORD.fullmatch(piece)):
            return set()
        words.append(word[1])
    return set(words) if is_made_of_identifiers("-".join(words)) else set()


def _is_model(value: str) -> bool:
    if re.fullmatch(r"[a-z-]+[1-9]\d+", value) or re.fullmatch(r"[a-z]+-\d{4}", value):
        return False  # Words and a number, as people choose them.
    is_named = _MODEL_FAMILY.search(value) or ("-" in value and _RELEASE.search(value))
    return bool(is_named) and all(map(_MODEL_PIECE.fullmatch, re.split("[-./:@]", value)))
