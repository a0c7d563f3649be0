"""What a name says about the value beside it."""

import re
from enum import IntEnum
from functools import lru_cache


class Kind(IntEnum):
    """The higher the kind, the less the value has to prove."""

    INNOCENT = 0
    BARE_KEY = 1  # Mostly an index, so a UUID or a commit hash does not count.
    TOKEN = 2  # A secret if it looks random.
    SECRET = 3  # Random, or made up by a person but more than one plain word.
    PASS = 4  # The same, under a short name that may stand for a password.
    PASSWORD = 5


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PASSWORD_WORDS = (
    "password|passwd|passphrase|passcode"
    "|passwort|kennwort|wachtwoord|senha|contrase[nñ]a|motdepasse"
)
# Endings, since names such as PGPASSWORD and apikey have no word breaks.
_PASSWORD = re.compile(
    rf".*(?:{PASSWORD_WORDS}|passwords|pwd|pswd)|pw|passe|clave"
    r"|(?:db|ssh|my|user|admin|root|smtp|ftp|mail|store|key|src|dest|bind|redis|require)*(?:pass|pw)"
)
_SECRET = re.compile(r".*(?:secret|segredo|secreto|apikey)|psk|credentials?|creds?")
_TOKEN = re.compile(r".*token|salt|auth|bearer|pat|chave|pepper|(?:php|j)?sess(?:ion)?id")
_KEY = re.compile(r"(?!(?:mon|hot|don|tur|pub|public|cache|sort|host)key).*key")

_SECRET_QUALIFIERS = word_set("""
    api access secret private priv signing encryption encrypt license licence master auth
    refresh bearer shared hmac jwt aes subscription bot admin activation
""")
_INNOCENT_QUALIFIERS = word_set("""
    public pub publishable primary foreign cache sort partition row range hash idempotency
    idempotence object s3 bucket blob file map index lookup dedup dedupe deduplication group
    routing shard unique composite natural surrogate translation i18n message issue project
    site host gpg pgp next prev previous page pagination continuation cursor sync cancel
    cancellation lock etag query resource entity item record parent node event task job build
    trace correlation request metadata change resume verify verifying socket websocket
""")
_LABEL_QUALIFIERS = word_set("""
    forgot forgotten show hide enter invalid incorrect wrong missing bad weak empty has is use
    need needs require requires ask prompt allow enable no change hashed label lbl err error msg
    toggle remember validate check existing
""")
_OTHER_PASSES = word_set("""
    first second last next this single multi render compiler depth pre operation isolated should
    low high band shadow forward backward
""")
_INNOCENT_ENDINGS = word_set("""
    id ids name names file filename path dir url uri endpoint type kind field fields param header
    length len size min max count limit hash hashed digest sha md5 checksum
    fingerprint thumbprint label hint prompt placeholder message msg error title description
    policy pattern regex re format prefix suffix version arn ref env var expiry expires ttl
    timeout at time date required enabled algorithm alg mode method provider class selector
    address contract pub public index chars alphabet charset ptr etag uuid guid commit
""")
_HARMLESS_ENDINGS = word_set("""
    prod production dev development staging stage test qa live local value val str string plain
    plaintext raw new old confirm confirmation base b db admin root user banco default
""")

_WORDS = re.compile(r"s3|i18n|[Mm][Dd]5|[A-Z]?[a-zñ]+|[A-ZÑ]+(?![a-z])")


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)]


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind:
    parts = words(name)
    for index in reversed(range(len(parts))):
        if parts[index - 2 : index + 1] == ["public", "key", "token"]:  # Names a .NET assembly.
            break
        if kind := _kind_of_word(parts[index], parts[index - 1] if index else ""):
            ending = set(parts[index + 1 :])
            if ending & _INNOCENT_ENDINGS or parts[index:] == ["token", "data"]:
                return Kind.INNOCENT
            return kind if ending <= _HARMLESS_ENDINGS else min(kind, Kind.TOKEN)
        if parts[index] in ("key", "token"):
            break  # In `secret_public_key`, the last noun decides.
    return Kind.INNOCENT


def _kind_of_word(word: str, before: str) -> Kind:
    if _PASSWORD.fullmatch(word):
        if before in _LABEL_QUALIFIERS:
            return Kind.TOKEN
        if word == "pass" and before in _OTHER_PASSES:
            return Kind.INNOCENT
        # Alone, these short words are as often a test result or a directory.
        return Kind.PASS if word in ("pass", "pwd", "pw") and not before else Kind.PASSWORD
    if _SECRET.fullmatch(word):
        if (before, word) == ("with", "credentials"):  # A browser's flag.
            return Kind.INNOCENT
        return Kind.TOKEN if before in _LABEL_QUALIFIERS else Kind.SECRET
    is_key = _KEY.fullmatch(word)
    if not (is_key or _TOKEN.fullmatch(word)) or before in _INNOCENT_QUALIFIERS:
        return Kind.INNOCENT
    if word == "salt" and not before:  # Stored beside a hash, and no more secret.
        return Kind.INNOCENT
    if word == "key" and not before:
        return Kind.BARE_KEY
    qualifier = word.removesuffix("key").removesuffix("token") or before
    return Kind.SECRET if qualifier in _SECRET_QUALIFIERS else Kind.TOKEN
