"""`cdpchat chat`: a conversation in the terminal."""

import sys

import trio

from cdpchat.cli.flags import Contents, Manner, OneSite, turn_options
from cdpchat.cli.saving import prepare_folder
from cdpchat.errors import InvalidRequest


def chat(
    provider: str | None = None,
    /,
    *,
    one: OneSite | None = None,
    manner: Manner | None = None,
    contents: Contents | None = None,
) -> int:
    """Talk with a site, in this terminal. /help lists the commands, and Ctrl-D leaves.

    Parameters
    ----------
    provider
        The site, or PROVIDER/MODEL. demo needs no account. By default, that of the chat that you
        continue, or default_provider of config.toml.
    """
    if not (sys.stdin and sys.stdin.isatty() and (sys.stdout.isatty() or sys.stderr.isatty())):
        raise InvalidRequest("chat needs a terminal. For a pipe or a script, use `cdpchat ask`.")
    one, manner, contents = one or OneSite(), manner or Manner(), contents or Contents()
    prepare_folder(manner.output_dir)

    from cdpchat.cli.talk.loop import Start, talk  # prompt_toolkit is slow to import.

    options = turn_options(contents, manner, one)
    start = Start(provider, options, one.resume, one.reasoning, manner.output_dir)
    return trio.run(talk, start, contents)
