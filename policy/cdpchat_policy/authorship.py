"""Where in a text an e-mail address only says who wrote something.

Each form matches a stretch that has room for nothing but names and their addresses. Such an
address is still redacted, so a mistake here costs a block and never lets a value out.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

from cdpchat_policy import diffs
from cdpchat_policy.rulebook import Span, compile_latin1

_REACH = 4000  # How far from an address, or a run of them, a form may begin or end.

# What grep, a diff, a graph of commits, a quotation or a comment puts before a line.
_MARGIN = r"[-+ \t|*/\\_>#;%!]*"
_LINE = rf"^(?:\S*?\d+[:\t-]|\S*[./]\w+:)?{_MARGIN}"
_END = r"[ \t]*\r?$"
_NEXT = rf"[ \t]*\r?\n{_MARGIN}"

_ADDRESS = r"""[^\s<>()"',;:=@]+(?:'\w+)?@[^\s<>()\[\]"',;:=@]+"""
_BRACKETED = rf"<<?(?:mailto:)?{_ADDRESS}>>?"
_IDENTITY = rf"[^<>\n:]*{_BRACKETED}"  # Git allows nearly any name.
_NAME_WORD = (
    r"""(?:["'(\[]?[A-Z0-9\xa9\xc0-\xff\x1a][^\s<>@:;=]*|\(c\)|[-&]"""
    r"|and|by|the|present|v[ao]n|d[aeiou][lnrs]?|l[ae]|bin|et|al\.?)"
)
_NAME = rf"(?:{_NAME_WORD},?[ \t]+)*"
_HANDLE = r"(?:[\w.\[\]-]+ +){0,2}"
_PERSON = (
    rf"{_NAME}(?:{_HANDLE}(?:{_NAME_WORD})?(?:{_BRACKETED}|\({_ADDRESS}\)|&lt;{_ADDRESS})"
    rf"|\[[^\]\n]*\]\(mailto:{_ADDRESS}\)|{_ADDRESS})"
)
_PEOPLE = rf"{_PERSON}(?:[,;]?[ \t]+{_PERSON}|,{_PERSON})*"
# Further people, one to a line.
_LISTED = rf"(?:[,.;]?{_NEXT}{_NAME}{_NAME_WORD} *{_BRACKETED})*"

_ROLE = (
    r"(?i:(?:co-?|module|section|code)?authors?|maintainers?|contributors?|committers?"
    r"|developers|uploaders|packager|translators?|credits)"
)
_KEY = rf"""(?:\b|_){_ROLE}(?i:[_. -]?e?-?mails?|_address)?_*["'`]?"""
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
_FIELDS = rf"{_STRING}|[\w.-]+ *[=:(]|[\s,:=>+-]"
_DETAIL = (
    r"(?i:e-?mail|name|(?:given|family)-names|affiliation|orcid|url|website|homepage|github|alias"
    r"|organi[sz]ation(?:url)?|id|roles?|timezone|company|uri|firstname|surname)"
)
_DEED = (
    r"(?i:signed-off|authored|developed|reviewed|n?acked|tested|reported|suggested|helped|changed"
    r"|mentored|inspired|spotted|noticed|found|debugged|bisected|analy[sz]ed|diagnosed|assisted"
    r"|written|patch|fixed|improved|originally|contributed|committed|merged|approved|requested)"
)
_TRAILER = rf"(?:[\w-]*{_DEED}-(?i:by|with)|(?i:thanks-to)):[ \t]*(?:{_IDENTITY}|{_PERSON})"
_COPIED = rf"(?i:cc):[ \t]*{_PEOPLE}(?: +#[^\n@]*)?"
_HEADER = rf"{_NEXT}(?:Date|Message-I[dD]|MIME-Version|Content-[\w-]+):[^\n]*"
_SENDER = rf"From:[ \t]*(?:[^<>\n:]*(?:{_NEXT}[^<>\n:]*)?{_BRACKETED}|{_PERSON})"
_SHORTLOG = rf"\d+(?:\t| {{2,}}){_IDENTITY}{_END}"
_DAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"

_GIT = (
    rf"{_LINE}(?:Author|Commit|Committer|Tagger):[ \t]*{_IDENTITY}",
    rf"\b(?:author|committer|tagger) {_IDENTITY} \d+ [-+]\d{{4}}",
    rf"{_LINE}(?:author|committer)-mail {_BRACKETED}",
    rf"(?:{_LINE}{_COPIED}[ \t]*\r?\n)*(?:{_LINE}|\\n|[\"']){_TRAILER}(?:{_NEXT}{_COPIED})*",
    # A patch's sender, as against a letter's.
    rf"{_LINE}From [0-9a-f]{{40,}} Mon Sep 17 00:00:00 2001(?:{_HEADER})*{_NEXT}{_SENDER}",
    rf"{_LINE}{_SENDER}(?:{_HEADER})*{_NEXT}Subject: \[(?:[\w-]+ )*PATCH\b",
    rf"Subject: \[(?:[\w-]+ )*PATCH\b[^\n]*(?:{_HEADER})*(?:{_NEXT})+{_SENDER}",
    rf"{_LINE}{_SENDER}(?:{_HEADER})*{_NEXT}Subject:[^\n]*"
    rf"(?:\n[^\n@]*|\n{_MARGIN}{_TRAILER}\r?)*?\n[-+ ]?---{_NEXT}\S+ +\| ",
    rf"{_LINE}{_SENDER}(?:{_HEADER})*{_NEXT}(?:Forwarded|Origin|Last-Update|Bug-Debian):",
    rf"^{_IDENTITY} \(\d+\):{_END}",
    rf"(?:^[-+]? {{2,}}|\A(?:{_SHORTLOG}\n +)){_SHORTLOG}|\A{_SHORTLOG}\z",
    rf"{_LINE}\^?[0-9a-f]{{7,}}[ \t][^\n(]*\( *{_BRACKETED}\s+\d",  # blame
    rf"{_LINE}Reflog: \S+ \({_IDENTITY}",
    rf"^[0-9a-f]{{40,}} [0-9a-f]{{40,}} {_IDENTITY} \d+ [-+]\d{{4}}",
    rf'(?:gpg: +(?:\w+ signature from|aka|issuer) "|Good "git" signature for )'
    rf"(?:{_IDENTITY}|{_ADDRESS})",
    rf"^changeset: [^\n]*\n(?:(?:tag|branch|parent|bookmark): [^\n]*\n)*user: +{_PERSON}",
    rf"""(?:(?:\bconfig(?:[ "',]+--\w+)*|-c)[ "',]+user\.email|--author)[ "',=]+{_PERSON}""",
    rf"{_ADDRESS}\.noreply\.(?:github|gitlab)\.com",
    # A line of .mailmap.
    rf"{_LINE}[^<>\n:,]*{_BRACKETED} {_NAME}{_HANDLE}{_BRACKETED}{_END}",
)
_MANIFESTS = (
    rf"{_KEY}(?:\*\*)?[ \t]*(?::?=>?|:)(?:\*\*)?[ \t]*[\"']?{_PEOPLE}{_LISTED}",
    rf"""{_KEY}\s*(?::?=>?|:|\()[\s+(-]*u?["'](?:{_IDENTITY}|{_PEOPLE})(?:, *{_PERSON})*""",
    rf"{_LINE}(?:Author|Maintainer)(?:-email)?: {_IDENTITY}(?:, (?:{_IDENTITY}|{_PERSON}))*",
    rf"{_KEY}\s*(?::?=>?|:)\s*(?:@?\[|listOf\(|\w+\[\]\{{)(?:{_FIELDS}|[{{}}])*",
    rf"(?:{_KEY}|\bdeveloper)\s*(?:=>?|:)?\s*\{{(?:{_FIELDS}|\)|\w+ +{_STRING})*",
    rf"\b(?:Developer|person)\((?:[\s+-]*(?:\w+ *= *)?{_STRING},){{2}}(?:{_FIELDS})*",
    r"\bAuthors@R:[^\n]*(?:\n[-+]?[ \t]+[^\n]*)*",
    rf"<(?:{_ROLE}|developer)(?: (?:\w+={_STRING} ?)*)?/?>(?:{_PEOPLE})?"
    rf"(?:[\s+-]*(?:<{_DETAIL}>[^<\n]*)?(?:</{_DETAIL}>)?)*",
    rf"\b(?:(?:spec|gem)|\w+\.authors? *=[^\n]*(?:\n[^\n@]*){{0,2}}\n[-+ \t]*\w+)\.email *= *"
    rf"\[?(?:{_STRING}[, ]*|\.freeze)*",
    rf"{_LINE}(?:Author|Maintainer): *[^\n@]*{_NEXT}(?i:e-?mail|contact): *{_PERSON}",
    rf"(?:\bMAINTAINER|Upstream-Contact:|Last-Translator:|Language-Team:|Report-Msgid-Bugs-To:"
    rf"|{_LINE}[MR]:\t)[ \t]*\"?{_PEOPLE}",
    rf"__author__ *=[^\n]*(?:\n[^\n@]*){{0,2}}{_NEXT}_*(?:email|contact)__ *= *{_STRING}",
    # A maintainer's notice, which lock files repeat.
    r"""^[-+]? +(?:"deprecated": "|deprecated: )[^\n]*""",
)
_CREDITS = (
    r"(?:(?i:copyright)(?:Text:|:| *\([cC]\)| *\xa9| +(?:19|20)\d\d\S*| by)|@copyright|\xa9"
    rf"|\([cC]\) *(?:19|20)\d\d\S*|Copyright)[ \t]*{_PEOPLE}{_LISTED}",
    rf"(?:[@\\](?:author|maintainer|contributor)s?:?|author::|\bLicen[cs]e\.)[ \t]+"
    rf"{_PEOPLE}{_LISTED}",
    rf"""(?:@author <a|rel="author"(?: title={_STRING})?) href="(?:mailto:)?{_ADDRESS}""",
    rf"^[-+ ]?[ \t]*(?:#|//|/?\*)+ *\([cC]\) +{_PEOPLE}{_LISTED}",
    # A project's list, where it takes reports, and a link to a letter in its archive.
    r"[\w.+-]+@(?:lists\.[\w.-]+|vger\.kernel\.org|googlegroups\.com|freelists\.org)",
    r"(?:^[-+]?|[^\w.+-])(?:security|bugs|bug-[\w-]+)@[\w.-]+",
    r"https?://(?:(?:lore|lkml)\.kernel\.org|(?:patch\.)?msgid\.link)/\S+",
    rf"\b(?:TODO|FIXME)\({_ADDRESS}",
    r"\b(?i:(?:re)?written|authored|maintained|contributed|developed|ported|translated|packaged"
    rf"|debianized|patch(?:es)?) by:?[ \t]+{_PEOPLE}",
    # A customer, too, creates and modifies things, so these count only in a comment.
    rf"^[-+ ]?[ \t]*(?:#|//|/?\*|;)+ *(?i:created|modified|adapted|implemented) by:? {_PEOPLE}",
    rf"(?:Copyright|Upstream-Contact):{_LISTED}",
    # A heading, or a key of YAML, with a list under it.
    rf"{_LINE}(?:=head\d |\.SH |\[+(?:\w+\.)*)?(?:(?:[A-Z]\w+ )?{_ROLE}|[^\n]*maintained by)"
    rf"[\]:*]*(?:{_NEXT}[=~^]*)+"
    rf"(?:(?:{_DETAIL} *[:=][^\n]*|[\"']?{_PEOPLE}[^\n@]*|{_NAME}{_NAME_WORD})(?:{_NEXT}|\z))+",
    # The changelogs of Debian, GNU and RPM.
    rf"^[-+ ]? -- {_IDENTITY} +{_DAY},",
    rf"^[-+ ]?(?:\d{{4}}-\d\d-\d\d|{_DAY} \w+ +\d+ [\d: ]+\d)  +[^<>\n:]*  {_BRACKETED}{_LISTED}",
    rf"^[-+ ]?\* {_DAY} \w+ +\d+ \d{{4}} {_IDENTITY}",
)

_LIST_OF_AUTHORS = re.compile(
    r"(?i)(?:.*[/\\])?(?:\.mailmap|\.all-contributorsrc|citation\.cff|(?:authors|contributors"
    r"|maintainers|codeowners|credits|thanks|copyright|copying|notice|licen[sc]e(?:-\w+)*)"
    r"(?:\.(?:md|txt|rst|adoc))?)"
)
_MANIFEST = re.compile(
    r"(?i)(?:.*[/\\])?(?:(?:pyproject|cargo)\.toml|(?:package|composer|bower)\.json|composer\.lock"
    r"|pom\.xml|(?:chart|pubspec)\.yaml|setup\.(?:py|cfg)|[\w.-]+\.(?:gemspec|podspec|cabal))"
)
# In a manifest these need no key above them, which a diff may have left out.
_ENTRY = rf"""\bemail["']? *[:=>] *["']?{_ADDRESS}|{_BRACKETED}"""
# A commit's message has further ways to give credit, which elsewhere could name anyone.
_MESSAGE = rf"^Author:[ \t]*{_IDENTITY}\r?\n(?:\w+:[^\n]*\n)*(?:(?:    [^\n]*)?\r?\n)*"
_CREDITED = (
    rf"\b(?i:by|from|work of|thanks(?: to)?)[:,]?\s+(?:{_NAME_WORD}\s+)*{_HANDLE}{_BRACKETED}"
    rf"|https?://\S+/{_ADDRESS}/"  # A letter in a list's archive.
    rf"|^ +(?:{_COPIED}|[\w-]*{_DEED}-(?i:by):[^\n]*|(?i:link|closes): *https?://\S+"
    rf"|\[ ?{_ADDRESS}:)"
)
_AUTHORS_KEY = re.compile(rf"{_KEY}\Z")
_HUNKS = re.compile(r".*\n?(?:[-+ @\\].*\n?)*")


def authors_among(addresses: list[Span], text: str, data: bytes, file: str | None) -> set[Span]:
    """Those of a text's addresses, given in order, that state authorship."""
    if not addresses:
        return set()
    authors: set[Span] = set()
    for start, end in chain(_stated(addresses, data), _in_files(text, data, file)):
        first, last = bisect_left(addresses, (start, 0)), bisect_left(addresses, (end, 0))
        authors.update(address for address in addresses[first:last] if address[1] <= end)
        if len(authors) == len(addresses):
            break
    return authors


def is_key_for_authors(key: str) -> bool:
    """Whether a record's field of this name, such as `author_email`, may state authorship."""
    return _AUTHORS_KEY.search(key) is not None


def _stated(addresses: list[Span], data: bytes) -> Iterator[Span]:
    windows: list[Span] = []
    for start, end in addresses:
        joins = windows and start - _REACH <= windows[-1][1]
        windows.append((windows.pop()[0] if joins else max(0, start - _REACH), end + _REACH))
    for form in (*_GIT, *_MANIFESTS, *_CREDITS):
        for window in windows:
            yield from _matches(form, data, *window)
    for window in windows:
        for message in _matches(_MESSAGE, data, *window):
            yield from _matches(_CREDITED, data, *message)


def _in_files(text: str, data: bytes, file: str | None) -> Iterator[Span]:
    for path, start, end in _files(text, file):
        if _LIST_OF_AUTHORS.fullmatch(path):
            yield start, end
        elif _MANIFEST.fullmatch(path):
            yield from _matches(_ENTRY, data, start, end)


def _files(text: str, file: str | None) -> Iterator[tuple[str, int, int]]:
    """The file that the text is, and each file of which it holds a diff."""
    limit = len(text)
    if file:
        yield file, 0, limit
    for header in reversed(list(diffs.headers(text))):
        if hunks := _HUNKS.match(text, header[-1].end, limit):
            yield from ((named.path, *hunks.span()) for named in header)
        limit = header[0].start


def _matches(form: str, data: bytes, start: int, end: int) -> Iterator[Span]:
    return (match.span() for match in _compiled(form).finditer(data, start, end))


@cache
def _compiled(form: str) -> Any:
    return compile_latin1(f"(?m){form}")
