"""Values that are plainly no secret though a secret's name stands beside them.

They are versions, code and lower-case words, which leave no room for a key that was issued.
"""

import re
from itertools import pairwise
from urllib.parse import unquote

from cdpchat_policy.checks.names import word_set
from cdpchat_policy.checks.spelling import is_made_of_identifiers, is_wordy

_NUMBER = r"v?\d{1,4}\.\d{1,4}(?:\.(?:\d{1,5}|x))?(?:-[\w.-]+)?(?:\+[a-z]+[\d.]*)?"
_RANGE = rf"[~^>=<]*{_NUMBER}(?:(?:, ?| \|\| | - | )[~^>=<]*(?:{_NUMBER}|\d+))*"
# A lock file's version, perhaps with its peers, or its package. `Winter@1.2.3` may be a password.
_PACKAGE = re.compile(
    rf"(?:workspace:|catalog:|(?:npm:@?|@)[a-z][a-z\d./_-]*@"
    rf"|[a-z\d.-]*(?:token|secret|password|credential|key|auth)[a-z\d.-]*@(?=\d+\.\d+\.\d))?"
    rf"{_RANGE}(?:\((?:@?[a-z][a-z\d./_-]*@\d+\.\d+\.\d+(?![^-()])|patch_hash=).*)?"
)
_REDIRECTION = re.compile(
    r"[12&]?>>?(?:&[12]|/dev/\w+|\$null|nul|/tmp/[\w./-]+)(?:[\s)`\"';|&].*)?"
)
# The rest of a call or a query, after a value that is none.
_AFTER_NOTHING = re.compile(
    r"(?:None|null|nil|undefined|[Tt]rue|[Ff]alse)(?=[),;&}\]])"
    r"[),;&}\]:]+(?:\.?[a-z_][A-Za-z_]*[=:(.].*|\.[a-z_]+)?"
)
_OPTION = re.compile(r"--[a-z]{2,12}(?:-[a-z]{2,12}){0,3}=(?:\$[A-Z_]+|~|\.)?/[\w./-]+")
_GLOBAL_NAME = re.compile(r"__[a-z]{2,}(?:[A-Z][a-z]{2,})+(?:_v\d)?")
_ALGORITHM = re.compile(r"A\d{3}(?:CBC-HS\d{3}|GCM(?:KW)?|KW)|RSA-OAEP-\d{3}")

_MODEL_FAMILY = re.compile(
    r"(?:^|[/:.])(?:(?:chat)?gpt|o\d|claude|gemini|gemma|llama|m[a-z]{1,4}[sx]tral|qwen|deepseek"
    r"|grok|glm|kimi|phi|sonar|command-[ar]|text-embedding|whisper|dall-e|voyage"
    r"|minimax|nova|jamba|granite|nemotron|ernie|hunyuan|mimo|sora|imagen|veo|flux)[\d.]*[:-]"
)
_MODEL_SIZES = word_set("opus sonnet haiku small medium large mini pro code image embedding")
_RELEASE = re.compile(r"[a-z]-?v?\d\.\d\b|-\d{1,3}b\b|-v\d\b")
_MODEL_PIECE = re.compile(r"[a-z]{1,12}\d?|[a-z]?\d{1,4}[a-z]?|\dx\d{1,2}b|20\d{6}")

_RUNS = ["1234567890"[:length] for length in range(10, 2, -1)]
_COUNTING = f"(?:0?(?:{'|'.join(_RUNS)})|456|789|abcde|abcd|abc|def|ef|xyz)"
_ONLY_COUNTING = re.compile(rf"(?:(?:sk|pk|key|tok(?:en)?)[_-])?(?:{_COUNTING}[_-]?){{2,8}}")
_COUNTER = re.compile(rf"\d|0+\d|{_COUNTING}{{1,2}}")
_WORD = re.compile(rf"([a-z]2[a-z]|[a-z]{{1,15}}?)(?:\d|{_COUNTING}{{1,2}})?")
_LENGTH = re.compile(r"(?<=[_-])\d{2,3}[_-]?(?=bits?\b|bytes?\b|char)")
_OF_A_TRIAL = word_set("""
    test testing demo unused invalid wrong expired harmless synthetic stub fixture bogus e2e
""")
_OF_A_PASSWORD = word_set("password passphrase passwd pass pwd pw")
_OF_A_SECRET = _OF_A_PASSWORD | word_set("secret credential credentials")
_OF_A_TOKEN = word_set("access refresh token tok key apikey api auth bearer session")
# Words that tell one token from another. Any other word may be a person's own choice.
_OF_A_ROLE = (
    _OF_A_SECRET
    | _OF_A_TOKEN
    | _OF_A_TRIAL
    | word_set("""
    a an the of at least my some other another new old first second third next last initial
    current fresh stale valid bad good rotated refreshed renewed cached stored updated original
    client server user id app oauth jwt m2m sk pk rt ant value long characters chars bytes bits
    foo bar baz
""")
)
_NAMING = _OF_A_SECRET | _OF_A_TOKEN | word_set("sk at rt oauth jwt foo")
_IN_ORDER = "abcdefghijklmnopqrstuvwxyz 01234567890"
_LONGEST_FOR_SHOW = 160
_TEST_WORD = re.compile(r"(?:test|wrong|invalid)(?:pass(?:word)?|secret|token|key)(?:\d|123)")
# What containers are started with when nobody has chosen a password.
_DEFAULTS = word_set("postgres postgresql mysql mariadb minioadmin rabbitmq keycloak clickhouse")


def is_no_password(value: str) -> bool:
    """A version, a piece of code, or a value that says that it is made up for a test."""
    shapes = (_PACKAGE, _REDIRECTION, _AFTER_NOTHING, _OPTION, _GLOBAL_NAME, _ALGORITHM, _TEST_WORD)
    if value in _DEFAULTS or any(shape.fullmatch(value) for shape in shapes):
        return True
    words = _words(value) if "-" in value or "_" in value else set()
    return bool(words & _OF_A_TRIAL) and words <= _OF_A_ROLE


def is_no_key(value: str) -> bool:
    """What a person might choose as a password, but nobody is given as a key."""
    if _ONLY_COUNTING.fullmatch(value) or _is_model(value.lower()):
        return True
    words = _words(value)
    if words & _OF_A_PASSWORD or not words <= _OF_A_ROLE:
        return False
    if "secret" in words:  # People do sign with `super_secret_123`.
        return not re.search(r"\d\d", _LENGTH.sub("", value))
    is_token = words & _OF_A_TOKEN or (words and value.startswith(("at-", "rt-", "sk-")))
    return bool(is_token) and value[-1].isdigit()


def is_for_show(value: str) -> bool:
    """Whether, in a test or a manual, it says what it stands for, or mostly counts.

    Elsewhere `billing-token-2` may be what somebody chose.
    """
    if len(value) > _LONGEST_FOR_SHOW:
        return False
    if 2 * _counted(value.lower()) > len(value):
        return True
    plain = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})", "-", unquote(value, errors="ignore"))
    words = _words(re.sub(r"[\s#/:.'\"\\{}]+", "-", plain).strip("-").lower())
    chosen = words - _OF_A_ROLE
    if any(len(word) > 10 for word in chosen):  # Random letters may pass for one long word.
        return False
    return bool(words & _NAMING or (words & _OF_A_TRIAL and len(chosen) < 2))


def _counted(value: str) -> int:
    """How many of its characters are in runs such as `abcde` and `67890`."""
    steps = "".join("+" if a + b in _IN_ORDER else " " for a, b in pairwise(value))
    return sum(len(run) + 1 for run in steps.split() if len(run) > 3)


def _words(value: str) -> set[str]:
    """The words of a name such as `access-token-2`, or none if it is anything else."""
    words = []
    for piece in re.split("[_-]", _LENGTH.sub("", value)):
        if _COUNTER.fullmatch(piece):
            continue
        if not (word := _WORD.fullmatch(piece)):
            return set()
        words.append(word[1])
    is_spelled = is_made_of_identifiers("-".join(words)) and _has_no_random_run(value)
    return set(words) if is_spelled else set()


def _has_no_random_run(value: str) -> bool:
    return all(map(is_wordy, re.findall("[a-z]{9,}", value)))


def _is_model(value: str) -> bool:
    if re.fullmatch(r"[a-z-]+[1-9]\d+", value) or re.fullmatch(r"[a-z]+-\d{4}", value):
        return False  # Words and a number, as people choose them.
    if (chosen := re.fullmatch(r"[a-z]+-([a-z]{3,})-\d", value)) and chosen[1] not in _MODEL_SIZES:
        return False
    is_named = _MODEL_FAMILY.search(value) or (value.count("-") > 1 and _RELEASE.search(value))
    fits = is_named and all(map(_MODEL_PIECE.fullmatch, re.split("[-./:@]", value)))
    return bool(fits) and _has_no_random_run(value)
