"""The commands and their flags. Each returns its exit status."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from cdpchat.chat.service import replay as decode_recording
from cdpchat.cli.addressee import provider_and_prompt
from cdpchat.cli.approval import announce_approval
from cdpchat.cli.ask import Showing, ask_site
from cdpchat.cli.calling import with_service
from cdpchat.cli.checking import check_request, send_or_offer_redaction
from cdpchat.cli.compare import compare_sites, read_models, read_modes
from cdpchat.cli.flags import (
    Contents,
    Json,
    Manner,
    OneSite,
    SchemaFile,
    read_schema,
    shared_options,
    turn_options,
)
from cdpchat.cli.output import exit_status, note, report_answer, say, say_json
from cdpchat.cli.piped import whole_prompt
from cdpchat.cli.saving import prepare_folder
from cdpchat.cli.sessions import say_turns
from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.settings.sites import load_site


def ask(
    provider: str | None = None,
    prompt: str | None = None,
    /,
    *,
    one: OneSite | None = None,
    manner: Manner | None = None,
    contents: Contents | None = None,
    schema: SchemaFile = None,
    detach: bool = False,
    stream: bool = False,
    as_json: Json = False,
) -> int:
    """Ask a site. Piped input is the prompt, or is appended to it. Ctrl-C stops the site.

    Parameters
    ----------
    provider
        The site, such as perplexity, or PROVIDER/MODEL. demo needs no account. By default, that of
        the chat that you continue, or default_provider of config.toml.
    prompt
        What to ask. Put `--` before one that starts with a dash.
    detach
        Return once the prompt is sent, and print the turn's id for `cdpchat result`.
    stream
        Write plain text as it comes, even to a pipe.
    """
    one, manner, contents = one or OneSite(), manner or Manner(), contents or Contents()
    if stream and (as_json or schema):
        flag = "--json" if as_json else "--schema"
        raise InvalidRequest(f"{flag} prints one value at the end, so it cannot go with --stream.")
    if detach and (stream or schema or manner.output_dir):
        raise InvalidRequest(
            "--detach gives no answer, so leave out --stream, --schema and --output-dir."
        )
    provider, prompt = provider_and_prompt(provider, prompt)
    options = turn_options(contents, manner, one) | {"schema": read_schema(schema)}
    prepare_folder(manner.output_dir)
    whole = whole_prompt(prompt, contents)
    showing = Showing(
        as_json=as_json,
        stream=stream,
        detach=detach,
        data=schema is not None,
        reasoning=one.reasoning,
        output_dir=manner.output_dir,
    )
    send = partial(ask_site, provider, whole, options, resume=one.resume, showing=showing)
    return send_or_offer_redaction(send, whole, contents, as_json=as_json)


def compare(
    providers: str,
    prompt: str | None = None,
    /,
    *,
    model: Annotated[list[str] | None, Parameter(name=["--model", "-m"])] = None,
    manner: Manner | None = None,
    contents: Contents | None = None,
    schema: SchemaFile = None,
    as_json: Json = False,
) -> int:
    """Ask several sites at once. One site's failure leaves the others' answers.

    Parameters
    ----------
    providers
        Joined by commas. Each may be PROVIDER/MODEL.
    prompt
        What to ask. Piped input is the prompt, or is appended to it.
    model
        PROVIDER=NAME. May be repeated.
    """
    manner, contents = manner or Manner(), contents or Contents()
    own = {"mode": read_modes(manner.mode or []), "schema": read_schema(schema)}
    prepare_folder(manner.output_dir)
    whole = whole_prompt(prompt, contents)
    asked = providers, whole, read_models(model or []), {**shared_options(contents, manner), **own}
    send = partial(compare_sites, *asked, as_json=as_json, output_dir=manner.output_dir)
    return send_or_offer_redaction(send, whole, contents, as_json=as_json)


def models(provider: str, /, *, as_json: Json = False) -> int:
    """List the models that the site's picker offers your account, and the site's modes."""
    found = with_service(lambda service: service.models(provider))
    if as_json:
        say_json(found)
        return 0
    for model in found["models"]:
        mark = " (selected)" if model["selected"] else "" if model["available"] else " (locked)"
        say(model["name"] + mark)
    if not found["models"]:
        note(f"{found['provider']} offers no choice of model.")
    note(f"Modes: {', '.join(found['modes']) or 'none'}")
    return 0


def check(
    prompt: str | None = None,
    /,
    *,
    contents: Contents | None = None,
    show_text: bool = False,
    as_json: Json = False,
) -> int:
    """Show what the policy finds in a prompt and its files. Sends nothing.

    Parameters
    ----------
    show_text
        Also print the text, with placeholders for what may not go as it is.
    """
    contents = contents or Contents()
    return check_request(whole_prompt(prompt, contents), contents, as_json=as_json, text=show_text)


def replay(provider: str, file: Path, /, *, as_json: Json = False) -> int:
    """Decode a recorded response body, or the last answer of a saved .html page.

    Parameters
    ----------
    provider
        The site that it came from.
    file
        As saved from the browser's developer tools, or with Save Page.
    """
    answer = decode_recording(load_site(Home.locate(), provider), file)
    if as_json:
        say_json(answer.to_json())
    else:
        report_answer(answer)
    return exit_status(answer)


def status(*, as_json: Json = False) -> int:
    """Show whether Chrome is reachable, the sites, and the turns under way. Starts nothing."""
    found = with_service(lambda service: service.status())
    if as_json:
        say_json(found)
        return 0
    browser = found["browser"]
    say(f"Browser:  {'. '.join(filter(None, map(browser.get, ('version', 'problem'))))}")
    say(f"Settings: {found['config_dir']}")
    for site in found["providers"]:
        say(f"  {site['name']:<14}{site.get('problem') or site['url'] or 'a local stand-in'}")
    say_turns(found["turns"])
    return 0


def login(*providers: str, no_debugging: bool = False, as_json: Json = False) -> int:
    """Open sites in cdpchat's Chrome, for you to sign in. By default, all of them.

    Parameters
    ----------
    no_debugging
        Open it with no debugging port, for a sign-in that refuses one. Quit it afterwards.
    """
    opened = with_service(
        lambda service: service.login(providers, announce_approval, debugging=not no_debugging)
    )
    if as_json:
        say_json({"opened": opened})
    else:
        say(f"Opened {', '.join(opened)}. Sign in there; the profile keeps you signed in.")
        if no_debugging:
            say("Then quit that browser. Until you do, no site can be asked.")
    return 0
