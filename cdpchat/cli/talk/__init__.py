"""`cdpchat chat`: a conversation in the terminal."""

import sys
from typing import Annotated

import trio
from cyclopts import Parameter

from cdpchat.cli.flags import Contents, Manner, shared_options
from cdpchat.cli.saving import prepare_folder
from cdpchat.errors import InvalidRequest

_PICKING_A_CHAT = ("session", "new_chat", "conversation", "project")


def chat(
    provider: str | None = None,
    /,
    *,
    model: Annotated[str | None, Parameter(name=["--model", "-m"])] = None,
    manner: Manner | None = None,
    contents: Contents | None = None,
    resume: Annotated[bool, Parameter(name=["--continue", "-c"])] = False,
    reasoning: bool = False,
) -> int:
    """Talk with a site, in this terminal. /help lists the commands, and Ctrl-D leaves.

    Parameters
    ----------
    provider
        The site, or PROVIDER/MODEL. Default: the setting default_provider. demo needs no account.
    model
        Its name in the site's picker, as `cdpchat models` lists it.
    resume
        Continue the provider's last chat.
    reasoning
        Show the model's reasoning too.
    """
    if not (sys.stdin and sys.stdin.isatty() and (sys.stdout.isatty() or sys.stderr.isatty())):
        raise InvalidRequest("chat needs a terminal. For a pipe or a script, use `cdpchat ask`.")
    manner, contents = manner or Manner(), contents or Contents()
    options = dict(shared_options(contents, manner))
    if resume and (picking := [key for key in _PICKING_A_CHAT if options.get(key)]):
        flag = picking[0].replace("_", "-")
        raise InvalidRequest(f"--continue picks the chat, so leave out --{flag}.")
    prepare_folder(manner.output_dir)

    from cdpchat.cli.talk.loop import Start, talk  # prompt_toolkit is slow to import.

    start = Start(provider, model, options, resume, reasoning, manner.output_dir)
    return trio.run(talk, start, contents)
