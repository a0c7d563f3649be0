"""What a value looks like: a placeholder, code, a label, or something random."""

import re

from cdpchat_policy.checks import stand_ins
from cdpchat_policy.checks.names import PASSWORD_WORDS, word_set, words
from cdpchat_policy.checks.spelling import is_made_of_identifiers, is_wordy

_TEMPLATE = re.compile(
    r"""
      REDACTED | \$\{[\w.]+[}:\[]| \{\{[\s.]*[a-zA-Z_]{2} | \#\{[a-z@] | <%=
    | \$\([a-zA-Z_]{2,}[\s)_] | ^\$\([a-z]{2,}$
    | \{(?:[a-z_.]{3,}|[A-Z_]{3,})[}\[(!:] | %\(\w+\)s | <(?:[a-z_ -]{3,}|[A-Z_ -]{3,})>
    | \*{3} | [xX]{4} | \.{3} | [•…●] | ^\$\{ | ^\{\{
    | ^(?: \$(?:env:\w+|[A-Z_][A-Z_0-9]*|[a-z_]+(?:[A-Z][a-z]+)*\d?|(?:[A-Z][a-z]+)+|\d)
         | <[\w\ .:/|-]*> | \{[\w.]*\} | \[[A-Za-z_\ -]*\] | %[\w():]+% | __\w+__ | @\w+@
         | [:@][a-z_]+ | (?:\W*%[-\d.]*[a-z])+\W* | \W+
      )$
    """,
    re.X,
)
_REFERENCE = re.compile(
    r"""
      [a-z][a-z0-9+.-]*:// | (?:arn|vault|env|file|ssm|secrets?|kms|ref|urn|keyring|classpath):
    | ENC[(\[] | \$ANSIBLE_VAULT | \$(?:2[abxy]?|[156y]|argon2\w*|apr1|pbkdf2[\w-]*|scrypt)\$
    | pbkdf2[_:] | scram- | sha\d+[-:] | \{S?SHA\d*\} | ssh-(?:rsa|ed25519)
    | pk_(?:live|test)_ | -----
    | (?:~|\.\.?)[/\\] | [A-Z]:\\ | /(?:[a-z_.-]+|Users|Volumes)(?:/[\w.-]*)*$
    | [a-z_.-]{3,}(?:/[a-z_.-]{2,}\d?)+$ | projects/[\w-]+/(?:secrets|locations)/
    | [\w./-]+\.(?:[co]|pem|key|crt|json|txt|ya?ml|p12|pfx|jks|py|js|ts|html|conf|env|gpg)$
    | [\w.+-]+@[a-z0-9.-]+\.(?:com|org|net|io)$ | [~^>=<v]*\d+\.\d+(?:\.[\dx]+)?(?:-[\w.]+)?$
    """,
    re.X,
)
# Any one of these words makes a value a stand-in.
_MARKER = re.compile(
    r"change_?(?:me|it|this)|replace|placeholder|example|redacted|dummy|(?:^|_)(?:your|insert"
    r"|fake|sample|mock|todo|tbd|fixme|masked|hidden|removed|sua|seu|aqui)(?:_|$)|^your"
    r"|^test$|doesnotexist|_here$|not_?(?:a_?)?(?:real|set|secret|used)"
)
# A value made only of these words names a secret or a state, and is not one.
_GENERIC = re.compile(
    rf"(?:{PASSWORD_WORDS}|pass|pwd|pw|phrase|word|secret|token|key|api|access|auth|user|name|my"
    "|the|some|an?|test(?:ing)?|foo|bar|baz|spam|eggs|new|old|db|client|super|top|very|strong"
    "|secure|random|long|string|value|default|wrong|bad|invalid|valid|current|private|proxy"
    "|bearer|basic|oauth|x|id|app|dev|local|jwt|refresh|session|credentials?|blah|abc|xyz|sk"
    "|sekrit|thing|repo|site|anonymous|salasana|contrasenya|palavra|passe)+"
)
# `test-api-key-123`. People do choose `secret123` and `Test1234`, so it takes a key's name.
_COUNTED_STAND_IN = re.compile(
    r"(?:test|my|some|demo)[_-](?:[a-z]{2,10}[_-])?(?:key|token)[_-]?(?:1|12|123|1234|12345|456)"
    r"|sk-(?:test-)?0?123456789?0?(?:abcdef)?"
)
_SELF_NAMING = re.compile(rf"{PASSWORD_WORDS}|secret|token|cred|(?:^|_)(?:pass|pwd?|keys?)(?:_|$)")
_COUNTING = re.compile(r"(?i)abcdefg|0123456|1234567|(.)\1{7}")

STATES = word_set("""
    none null nil undefined true false yes no on off empty blank unset unknown required optional
    string str text bytes boolean bool number integer object any varchar char secretstr self this
    incorrect correct expired missing enabled disabled always never include omit same origin
    write read prompt ask input output error failed failure success passed skipped auto plain
    plaintext encrypted hashed filtered sensitive protected provided generated inherit external
    manual stdin environment config options args kwargs data result response request params
    await async function lambda return raise yield typeof compat files systemd sufficient
    requisite keyword argument parameter changed updated accepted denied rejected mismatch
    field column unchanged deprecated available supported reset login cleartext unlocked
""")
_PROSE = word_set("""
    the a an to of for is are be was not no must should can cannot will with your you please
    enter invalid incorrect required least characters if or and in that this it use used when
    from by as at on de do da sua su la el le votre ihr und que passe clave
""")

_HEX = re.compile(r"(?:0x)?[0-9a-f-]+|[0-9A-F-]+")
# Too long or too particular to turn up in a random password.
_SYNTAX = re.compile(
    r"""^(?:![01](?:[,;)}]|$)|\\[%&@]|qr/|&\#?\w+;|\$?[a-z_]{4,}(?:\(|->|\.[a-z_]{3})(?!\w*[!@\#]))
    |\bthis\.|[a-z]{3}\(\)|^\[[\"']|\([\"']|,[a-z][A-Za-z_]{3,}[:=]
    |^(?:is|has)[A-Z][a-z]{2,}[A-Z]*$|^[a-z_]\w+\.\w+\.\w+\(|(?:Key|Token)(?:[.(]|$)""",
    re.X,
)
_EXPRESSION = re.compile(
    r"[-*&!@$~(\[{<:]*[A-Za-z_][\w$]*(?:[(\[<{]|(?:[?!]?\.|::|->)[A-Za-z_#$]|[,;=|+?:].*[=(.:\[])"
    r"|[(\[{]|[*&!@:-]+[A-Za-z_][\w-]*$|\w*[^\W\d]\d?\?$"
)


def is_placeholder(value: str) -> bool:
    if _TEMPLATE.search(value) or _REFERENCE.match(value) or len(set(value)) < 3:
        return True
    if stand_ins.is_no_password(value):
        return True
    parts = words(value)
    marker = _MARKER.search("_".join(parts))
    # A long random value holds a three-letter word now and then.
    if marker and (len(marker[0].strip("_")) > 4 or is_wordy(value)):
        return True
    if has_digit(value):
        return bool(_COUNTED_STAND_IN.fullmatch(value))
    return STATES.issuperset(parts) or bool(_GENERIC.fullmatch("".join(parts)[:40]))


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def names_a_secret(value: str) -> bool:
    """As `db-password`, `API_TOKEN` and `password2` do, but not `Password2024!`."""
    return bool(
        re.fullmatch(r"(?:s3)?[A-Za-z_ ./:-]+(?:(?<=[a-z])\$?[12]|[_-]v\d)?", value)
        and _SELF_NAMING.search("_".join(words(value)))
    )


def looks_random(value: str, shortest: int = 16) -> bool:
    if len(value) < shortest or " " in value or not value.isascii() or value.count("\\x") > 1:
        return False
    if _COUNTING.search(value) or value.isdigit():
        return False
    if _HEX.fullmatch(value):
        return has_digit(value)
    return not (is_wordy(value) or _is_dotted_name(value))


def is_jumbled(value: str) -> bool:
    """Letters alone, in an order and case that nobody would name anything."""
    mixed = value.isalpha() and value[1:] not in (value[1:].lower(), value[1:].upper())
    return mixed and len(value) >= 8 and not is_wordy(value)


def _is_dotted_name(value: str) -> bool:
    return not value.isalnum() and is_made_of_identifiers(value)


def is_expression(value: str) -> bool:
    if _SYNTAX.search(value):
        return True
    return bool(_EXPRESSION.match(value)) and is_made_of_identifiers(value)


def is_variable(value: str) -> bool:
    """An identifier, unless it ends in digits as people's passwords do."""
    return (
        value.isidentifier()
        and is_made_of_identifiers(value)
        and (not re.search(r"\d$|[a-z]\d+[a-z]", value) or len(value) < 6 or is_constant(value))
    )


def is_constant(value: str) -> bool:
    return value.isupper() and "_" in value and value.isidentifier() and is_wordy(value)


def is_label(value: str) -> bool:
    """Text meant for people to read, in any language."""
    if " " not in value:
        bare = value.rstrip(":.")
        return (bare.isalpha() and bare.istitle()) or not (value.isascii() or has_digit(value))
    parts = value.lower().split()
    if value != value.strip() or value.endswith((":", "?", ".")) or not value.isascii():
        return True
    if _SELF_NAMING.search("_".join(parts)) or re.search(r"[(=%{<]|, | --?[a-z]", value):
        return True
    prose = sum(part in _PROSE or part in STATES for part in parts)
    if value[0].isupper() and not has_digit(value):
        return bool(prose) or len(parts) < 4
    return prose * 3 > len(parts) or (len(parts) < 3 and not has_digit(value)) or len(value) < 9
