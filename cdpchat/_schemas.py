"""JSON that a model wrote: asking for it, finding it in an answer, and holding it to a schema."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import jsonschema
import referencing
import referencing.exceptions
import referencing.jsonschema
from attrs import evolve

from cdpchat._values import find_flaw
from cdpchat.answer import Answer
from cdpchat.errors import ChatError, InvalidRequest, UnusableAnswer
from cdpchat_policy import masked, quoted

Schema = dict[str, Any]

ASK_FOR_JSON = "Reply with one JSON value in a json code block, and nothing else."
FENCED = (
    r"^[ \t]*(?P<fence>`{3,}|~{3,})(?P<language>[^\n`]*)\n"
    r"(?P<code>.*?)(?:^[ \t]*(?P=fence)[ \t]*$|\Z)"
)
_ANNOTATIONS = ("title", "description", "default", "examples")


def ask_to_fit(schema: Schema) -> str:
    return f"It must fit this JSON Schema: {json.dumps(schema, ensure_ascii=False)}"


def check_schema(schema: Schema, path: str) -> None:
    try:
        _validator(schema).check_schema(schema)
    except jsonschema.SchemaError as error:
        fault = error.context[0] if error.context else error
        why = f"{fault.json_path}: {masked(fault.message)[:300]}"
        raise InvalidRequest(f"{path} is not a valid JSON Schema. At {why}.") from None
    except Exception:  # A pattern or an address in it can make the checker itself fail.
        raise InvalidRequest(f"{path} is not a valid JSON Schema.") from None


def check_is_usable(schema: Schema, path: str) -> None:
    """Refuse a valid schema that could not be applied, or that would let any answer pass."""
    lost = None
    with suppress(Exception):  # The library cannot walk some valid schemas of the older drafts.
        root = referencing.Resource.from_contents(schema, referencing.jsonschema.DRAFT202012)
        lost = next(_lost_references(root, referencing.Registry().resolver_with_root(root)), None)
    if lost:
        raise InvalidRequest(f"{path} refers to {quoted(lost)}, which is not in it. Add that part.")
    unknown = [key for key in schema if key not in _ANNOTATIONS and not key.startswith("$")]
    if unknown and schema.keys().isdisjoint(_validator(schema).VALIDATORS):
        raise InvalidRequest(
            f"{path} would check nothing: {quoted(unknown[0])} is no rule of JSON Schema. Give the "
            'schema itself, such as {"type": "object", "required": ["name"]}.'
        )


def misfit(value: object, schema: Schema) -> str | None:
    """How a value fails its schema, if it does. It names keys, and never quotes a value."""
    try:  # With an empty registry, a $ref to an address is never fetched.
        errors = _validator(schema)(schema, registry=referencing.Registry()).iter_errors(value)
        found = [jsonschema.exceptions.best_match([error]) for error in islice(errors, 5)]
    except Exception:
        return "the schema could not be applied"
    return "; ".join(map(_described, found)) or None


def parse_json(text: str) -> Any:
    """Raises `ValueError`. A line end inside a string is a model's commonest slip, and harmless."""

    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        return json.loads(text, strict=False, parse_constant=refuse)
    except RecursionError:
        raise ValueError("too deep") from None


def json_in(text: str, schema: Schema | None) -> Any:
    """The first value that fits: the whole text, a code block, or an object amid prose.

    Raises `ValueError`, whose message follows the name of who answered.
    """
    blocks = [block["code"] for block in re.finditer(FENCED, text, re.DOTALL | re.MULTILINE)]
    fault = None
    for candidate in [text, *blocks, text[text.find("{") : text.rfind("}") + 1]]:
        with suppress(ValueError):
            value = parse_json(candidate)
            if find_flaw(value):
                continue
            if not (problem := schema is not None and misfit(value, schema)):
                return value
            fault = fault or problem
    raise ValueError(f"gave no JSON that fits the schema ({fault})" if fault else "gave no JSON")


def with_data(answer: Answer, schema: Schema) -> Answer | ChatError:
    """A whole answer with its JSON value, or else the error. A part has no value to check."""
    if answer.state != "complete":
        return answer
    try:
        return evolve(answer, data=json_in(answer.text, schema))
    except ValueError as problem:
        return unusable(answer, str(problem))


def unusable(answer: Answer, problem: str, aside: str = "") -> ChatError:
    error = UnusableAnswer(
        f"{answer.provider} {problem}. Its answer is in partial_text. {aside}".rstrip(),
        sent="yes",
        partial_text=answer.text,
        conversation_url=answer.conversation_url,
    )
    error.turn_id = answer.turn_id
    return error


def _lost_references(part: referencing.Resource[Any], resolver: Any) -> Iterator[str]:
    target = part.contents.get("$ref") if isinstance(part.contents, dict) else None
    if isinstance(target, str) and "//json-schema.org/" not in target:  # Those are built in.
        try:
            resolver.lookup(target)
        except referencing.exceptions.Unresolvable:
            yield target
    for inner in part.subresources():
        yield from _lost_references(inner, resolver.in_subresource(inner))


def _described(error: Any) -> str:
    if error.validator in ("required", "additionalProperties"):
        return f"at {error.json_path}, {error.message[:300]}"
    return (
        f"{error.json_path} must have {error.validator} {json.dumps(error.validator_value)[:300]}"
    )


def _validator(schema: Schema) -> Any:
    return jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
