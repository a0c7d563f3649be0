"""Telling e-mail addresses from the other things that are written with an at sign."""

import re

from cdpchat_policy.rulebook import Candidate, Span

# Alphabets that put spaces between words; in Chinese or Japanese an address touches its sentence.
_ALNUM = "0-9A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u024f\u0300-\u052f\u1e00-\u1eff"
_LOCAL_REVERSED = re.compile(rf"(?:[{_ALNUM}_+-]|\.(?!\.)|(?<=[a-zA-Z])'(?=[A-Za-z]\b))+")
_DOMAIN = re.compile(rf"(?:[{_ALNUM}][{_ALNUM}-]{{0,62}}\.){{1,8}}[{_ALNUM}]{{2,24}}")
_REACH = 128

_COMMON_ENDING = re.compile("com|org|net|edu|gov|br")
_ENDING = re.compile(
    "[a-z]{2}|рф|com|org|net|edu|gov|mil|int|info|biz|name|pro|app|dev|xyz|online|site|tech|store"
    "|shop|blog|cloud|email|mail|live|digital|agency|studio|design|media|news|club|top|page|work"
    "|world|life|group|team|company|solutions|systems|services|consulting|network|software|health"
    "|law|legal|finance|capital|bank|academy|school|university|museum|travel|coop|aero|asia|cat"
    "|mobi|social|global|space|website|art|one|eco|rio|nyc|london|berlin|paris|tokyo|ninja|codes"
)
_FILE_ENDING = re.compile("png|jpe?g|gif|svg|webp|avif|ico|pdf|json|css|[jt]s|gz|service|socket")
_RESERVED = re.compile(
    r"(?:.*\.)?(?:example\.(?:com?\.)?[a-z]+|example|test|invalid|localhost|localdomain"
    # Nobody's mail goes to these either: tests and manuals use them, or machines.
    r"|(?:test|foo|bar|evil|attacker|(?:your|my)-?(?:domain|company|app|site))\.com"
    r"|gserviceaccount\.com)"
)
_NOT_A_HOST = re.compile(r"(?:self|this|cls|np|numpy|torch|tf|jnp)\.|v?\d+\.[\dx]|[\d.]+x\.")
_NOBODY = re.compile(
    r"git|hg|(?:no|do-?not)[_-]?reply|x{3,}|(?:your|seu|tu)[._-]?(?:e-?mail|name|user(?:name)?)"
    r"|(?:test[._-]?(?:user)?|user|foo|someone|example)\d?"
)
_SSH_ALGORITHM = re.compile(r".*-.*@(?:openssh\.com|libssh\.org)")
_STAND_IN = re.compile(
    r"(?:user(?:name)?|name|e-?mail|you|me|some(?:one|body)|foo|test|example|nome|usuario|admin"
    r"|first(?:name)?[._]last(?:name)?)"
    r"@(?:your-?|my-?|seu|some)?(?:domain|dominio|host(?:name)?|server|site|company|e-?mail|bar"
    r"|foo|test|example|exemplo|ejemplo)\."
)

_MACHINE_BEFORE = re.compile(
    r"(?:://(?:[^\s/@,;\"']*:[^\s/@,;\"']*)?"  # The user or password in a URL.
    r"|(?:^|[$`\"'>;&:]|\b(?:run|sudo|try|use|with|via|then) )\s*"
    r"(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id)(?: +-\w+(?: +[^\s-]\S*)?)* +"
    r"|\b(?:message-?_?id|msg-?_?id|in-reply-to|content-id|cid)\W{1,5}"
    r"|\breferences:\s*(?:<[^<>]*>\s*)*<)\Z",
    re.I | re.M,
)
_REMOTE_PATH = re.compile(r":(?:[/~]|\.(?!\w)|[\w.-]{1,64}/|[\w-]{1,64}\.[a-z]{2,4}\b|\d{2,5}\b)")
_COPY_COMMAND = re.compile(r"\b(?:scp|rsync|sftp|git|ssh) ")
_MAIL_WORD = re.compile(r"mail|correo|contac?t|\b(?:from|to|cc):", re.I)


def address(found: Candidate) -> Span | bool:
    """The pattern finds the at sign and a dot after it; the address is read outwards from there."""
    text, at = found.text, found.start + 1
    backwards = _LOCAL_REVERSED.match(text[max(0, at - _REACH) : at][::-1])
    host = _DOMAIN.match(text, at + 1)
    if backwards is None or host is None:
        return False
    local = backwards[0][::-1].lstrip("._+-")
    if text.endswith(("\\", "%"), 0, at - len(local)) and re.match(r"[nrt]|s\Z", local):
        local = local[1:]  # The letter of `\n` or `%s`.
    labels = host[0].split(".")
    if len(labels) > 2 and _COMMON_ENDING.fullmatch(labels[-2]) and labels[-1].istitle():
        labels.pop()  # The next sentence, with no space before it.
    domain = ".".join(labels)
    start, end = at - len(local), at + 1 + len(domain)
    if not local or _is_nobody(local.lower(), domain.lower()):
        return False
    before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    if _MACHINE_BEFORE.search(before) or _REMOTE_PATH.match(text, end):
        return False
    if text.startswith(":", end) and _COPY_COMMAND.search(before):
        return False
    if before.endswith("<") and re.search(r"\d{12}", local):
        return False  # A message's id, made from the time.
    return (start, end) if _is_mail_host(local, domain, before, text[end : end + 1]) else False


def _is_nobody(local: str, domain: str) -> bool:
    whole = f"{local}@{domain}"
    return bool(
        _RESERVED.fullmatch(domain)
        or _NOBODY.fullmatch(local)
        or _STAND_IN.match(whole)
        or re.fullmatch(r"[a-z]@[a-c]\.[a-z]+", whole)
        or _SSH_ALGORITHM.fullmatch(whole)
    )


def _is_mail_host(local: str, domain: str, before: str, after: str) -> bool:
    """As against a file's name, a version, or an attribute in a matrix product."""
    ending = domain.rpartition(".")[2].lower()
    if _COMMON_ENDING.fullmatch(ending):
        return True
    if not ending.isalpha() or _FILE_ENDING.fullmatch(ending) or _NOT_A_HOST.match(domain):
        return False
    if after in ("(", "[", "_") or domain.endswith(".mT"):
        return False
    if _ENDING.fullmatch(ending):
        return len(local) > 1 or domain.index(".") > 1
    # There are too many newer endings to list, so these need a hint.
    is_full_name = re.fullmatch(r"(?!self)[^\W\d_]{3,}\.[^\W\d_]{3,}", local)
    return bool(is_full_name or _MAIL_WORD.search(before[-32:]))
