"""The commands that take a prompt. Their work is imported when one runs, so `--help` is quick."""

from functools import partial
from typing import Annotated

from cyclopts import Parameter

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
from cdpchat.errors import InvalidRequest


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
    from cdpchat.cli.addressee import provider_and_prompt
    from cdpchat.cli.ask import Showing, ask_site
    from cdpchat.cli.checking import send_or_offer_redaction
    from cdpchat.cli.piped import whole_prompt
    from cdpchat.cli.saving import prepare_folder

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
    from cdpchat.cli.checking import send_or_offer_redaction
    from cdpchat.cli.compare import compare_sites, read_models, read_modes
    from cdpchat.cli.piped import whole_prompt
    from cdpchat.cli.saving import prepare_folder

    manner, contents = manner or Manner(), contents or Contents()
    own = {"mode": read_modes(manner.mode or []), "schema": read_schema(schema)}
    prepare_folder(manner.output_dir)
    whole = whole_prompt(prompt, contents)
    asked = providers, whole, read_models(model or []), {**shared_options(contents, manner), **own}
    send = partial(compare_sites, *asked, as_json=as_json, output_dir=manner.output_dir)
    return send_or_offer_redaction(send, whole, contents, as_json=as_json)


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
    from cdpchat.cli.checking import check_request
    from cdpchat.cli.piped import whole_prompt

    contents = contents or Contents()
    return check_request(whole_prompt(prompt, contents), contents, as_json=as_json, text=show_text)
