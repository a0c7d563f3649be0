"""Several files after one flag, as a shell's glob leaves them."""

import os
import re
from itertools import takewhile

_LISTING = ("-f", "--file", "--context-file", "--attach", "--attachment", "--exclude")
_SHORT = re.compile(r"-c?f(?P<value>.*)", re.DOTALL)  # Short flags may run together.
_MARK_OF_A_PATH = re.compile(r"\.[A-Za-z]\w{0,7}$|[/\\*]", re.ASCII)


def spread(arguments: list[str]) -> list[str]:
    """The arguments with `-f a.ts b.ts` written as `-f a.ts -f b.ts`, and the like."""
    spread: list[str] = []
    flag, has_value, end = "", False, (*arguments, "--").index("--")
    for place, word in enumerate(arguments[:end]):
        if short := _SHORT.fullmatch(word):
            flag, has_value = "-f", bool(short["value"])
        elif word.startswith("-"):
            name, equals, _ = word.partition("=")
            flag, has_value = name if name in _LISTING else "", bool(equals)
        elif flag and not has_value:
            has_value = True
        elif flag and _is_file(word, arguments, is_last=_ends_run(arguments, place)):
            spread.append(flag)
        else:
            flag = ""
        spread.append(word)
    return spread + arguments[end:]


def _ends_run(arguments: list[str], place: int) -> bool:
    following = arguments[place + 1 : place + 2]
    return not following or (following[0].startswith("-") and "--" not in arguments)


def _is_like_a_path(word: str, *, exists: bool) -> bool:
    """Such a word is a path even if nothing is there, and is then reported as missing."""
    marks = _MARK_OF_A_PATH.findall(word)
    if exists or not marks:
        return bool(marks)
    # Some languages write a whole sentence with no space.
    is_a_name = word.isascii() or marks[-1].startswith(".")
    return is_a_name and len(word.split()) == 1 and "://" not in word


def _is_file(word: str, arguments: list[str], *, is_last: bool) -> bool:
    exists = os.path.lexists(word)
    like_a_path = _is_like_a_path(word, exists=exists)
    if exists == like_a_path:
        return exists
    words = (each for each in arguments if each not in ("-c", "--continue"))
    command, *leading = [*takewhile(lambda each: not each.startswith("-"), words)] or [""]
    if command != "check" and not leading and _is_provider(word):
        return False
    has_prompt = command == "chat" or not all(_is_provider(each.split(",")[0]) for each in leading)
    if exists and is_last and not has_prompt:
        raise _ambiguous(word)
    return True


def _is_provider(word: str) -> bool:
    from cdpchat.settings.home import Home  # These are slow to import, and `--help` does without.
    from cdpchat.settings.names import nearest_provider, split_model
    from cdpchat.settings.sites import site_names

    return nearest_provider(split_model(word)[0], site_names(Home.locate()))[1]


def _ambiguous(word: str) -> Exception:
    from cdpchat.errors import InvalidRequest
    from cdpchat_policy import quoted

    return InvalidRequest(
        f"{quoted(word)} could be a file or the prompt. Put the prompt before the files, or "
        "after --."
    )
