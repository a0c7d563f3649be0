"""Addresses, as they are written into Markdown."""

import re


def without_tracking(url: str) -> str:
    """`url` less the parameter by which a chat site tells a page where its visitor came from."""
    return re.sub(r"(?<=[?&])utm_source=[^&#]*&|[?&]utm_source=[^&#]*", "", url)


def destination(url: str, title: str) -> str:
    url = re.sub(r"[\s<>\\`]", lambda m: "".join(f"%{b:02X}" for b in m[0].encode()), url)
    if not is_balanced(url, "()"):
        url = url.replace("(", "%28").replace(")", "%29")
    title = re.sub(r'["\\]', r"\\\g<0>", " ".join(title.split()))
    return f'{url} "{title}"' if title else url


def is_balanced(text: str, pair: str) -> bool:
    depth = 0
    for character in text:
        depth += (character == pair[0]) - (character == pair[1])
        if depth < 0:
            return False
    return depth == 0
