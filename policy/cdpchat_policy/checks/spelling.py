"""Telling words and identifiers from random characters, by which letters follow which."""

import re

# About four in ten of all pairs, but nearly all of those in English words and in names in code.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxy",
    "b": "aeijlorsuy",
    "c": "acehiklorstuy",
    "d": "abdeilorsuy",
    "e": "abcdefgilmnpqrstvwxy",
    "f": "aefgilortuy",
    "g": "aeghilnorsu",
    "h": "aeiortu",
    "i": "abcdefglmnoprstvxz",
    "j": "aeosuw",
    "k": "aeins",
    "l": "adefilostuy",
    "m": "abeilmopsuy",
    "n": "acdefgiknostuvy",
    "o": "abcdfgiklmnoprstuvwx",
    "p": "aehiloprstuwy",
    "q": "lu",
    "r": "acdegikmnorstuvy",
    "s": "acehiklmopstuwy",
    "t": "acehilmoprstuy",
    "u": "abcdefgilmnprst",
    "v": "aeio",
    "w": "adehinort",
    "x": "ceipt",
    "y": "enpst",
    "z": "aeio",
}
_COMMON = frozenset(first + second for first, rest in _FOLLOWERS.items() for second in rest)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_RUN = re.compile(r"[A-Za-z0-9]+")
_SHORT_NAME = re.compile(r"(?:[A-Z]?[a-z]{1,5}|[A-Z]{1,5})?\d*")


def is_wordy(value: str) -> bool:
    """Whether most of its letter pairs are common, with few changes of case or to digits."""
    common, pairs = 0, 0.0
    for run in _RUN.findall(value):
        pieces = _PIECE.findall(run)
        pairs += 0.6 * (len(pieces) - 1)
        for piece in map(str.lower, filter(str.isalpha, pieces)):
            pairs += max(len(piece) - 1, 0.5)
            common += sum(piece[n : n + 2] in _COMMON for n in range(len(piece) - 1))
    return common > 0.66 * pairs


def is_made_of_identifiers(value: str) -> bool:
    runs = _RUN.findall(value)
    return all(_SHORT_NAME.fullmatch(run) or is_wordy(run) for run in runs) or is_wordy(value)
