"""Rules' examples are templates, so that no key-like value is ever committed.

`{alnum:36}` stands for 36 random characters of that alphabet, `{cpf}` and the like for a value
from `makers.py`, and «…» marks what must be found.
"""

import re
import string

from .makers import MAKERS

ALPHABETS = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase,
    "loweralnum": string.ascii_lowercase + string.digits,
    "upperalnum": string.ascii_uppercase + string.digits,
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "base32": string.ascii_uppercase + "234567",
    "base64": string.ascii_letters + string.digits + "+/",
    "urlsafe": string.ascii_letters + string.digits + "_-",
}


def fill(template, random):
    def make(match):
        name, length = match.groups()
        if length and name in ALPHABETS:
            return "".join(random.choices(ALPHABETS[name], k=int(length)))
        return MAKERS[name](random) if name in MAKERS and not length else match[0]

    return re.sub(r"\{(\w+)(?::(\d+))?\}", make, template)


def expand(template, random):
    """The text, and the span of each marked value."""
    text, spans = "", []
    for index, part in enumerate(re.split("[«»]", fill(template, random))):
        if index % 2:
            spans.append((len(text), len(text) + len(part)))
        text += part
    return text, spans
