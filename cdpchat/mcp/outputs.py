"""The schemas of the tools' results. They are open: a later release may add fields and values."""

from typing import Any

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_MAYBE_TEXT: Schema = {"type": ["string", "null"]}
_COUNT: Schema = {"type": "integer"}
_FLAG: Schema = {"type": "boolean"}


def _object(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required)}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _told(description: str, schema: Schema = _TEXT) -> Schema:
    return schema | {"description": description}


_WARNINGS = _list(_object("code", "message", code=_TEXT, message=_TEXT))
_FINDINGS = _list(_object("rule", "category", rule=_TEXT, category=_TEXT))
_SOURCES = _list(_object("index", "url", index=_COUNT, title=_TEXT, url=_TEXT))
_PAGING = {
    "next": _told("The call to make next. Absent once nothing is left."),
    "offset": _COUNT,
    "next_offset": _COUNT,
    "total_chars": _told("Of the text and the reasoning, if they take several pages.", _COUNT),
}
_REST = {
    "more": _told("Which fields were cut short, and the call that gives their rest."),
    "rest_id": _told("The turn_id for that call."),
}
_ERROR = _object(
    "code",
    "message",
    "sent",
    code=_TEXT,
    message=_told("What went wrong, and what to do."),
    sent=_told("Whether the site got the prompt: yes, no or unknown."),
    turn_id=_TEXT,
    partial_text=_TEXT,
    conversation_url=_TEXT,
    retry_after_s={"type": "number"},
    findings=_FINDINGS,
    **_PAGING,
    **_REST,
)


def _or_error(schema: Schema) -> Schema:
    """Some clients hold a failure to the schema too."""
    return {
        "type": "object",
        "properties": schema["properties"] | _REST | {"error": _ERROR},
        "anyOf": [{"required": schema["required"]}, {"required": ["error"]}],
    }


ANSWER = _or_error(
    _object(
        "state",
        "text",
        "turn_id",
        state=_told("complete, stopped, truncated, or running (then follow `next`)."),
        text=_told("Markdown. [n] cites the source whose index is n."),
        reasoning=_TEXT,
        data={"description": "The JSON value that `schema` asked for."},
        sources=_SOURCES,
        images=_list(_object(media_type=_TEXT, bytes=_COUNT, url=_MAYBE_TEXT)),
        files=_list(_object(name=_TEXT, media_type=_TEXT, bytes=_COUNT)),
        provider=_TEXT,
        session=_told("Pass it to ask a follow-up.", _MAYBE_TEXT),
        turn_id=_MAYBE_TEXT,
        conversation_url=_MAYBE_TEXT,
        duration_ms=_COUNT,
        model=_told("What answered, if the site says.", _MAYBE_TEXT),
        model_requested=_MAYBE_TEXT,
        capture=_TEXT,
        warnings=_WARNINGS,
        phase=_told("What a running turn is doing."),
        since=_told("Pass it to get_chat_result, for only what is new."),
        rewritten=_told("The fields that begin again, despite `since`.", _list(_TEXT)),
        **_PAGING,
    )
)
CONVERSATION = _or_error(
    _object(
        "complete",
        "messages",
        provider=_TEXT,
        title=_TEXT,
        conversation_url=_TEXT,
        complete=_told("False if the site may have messages that we could not read.", _FLAG),
        messages=_list(_object("role", "text", role=_TEXT, text=_TEXT, sources=_SOURCES)),
        warnings=_WARNINGS,
    )
)
COMPARISON: Schema = {
    "type": "object",
    "description": "Each provider's own result, under its name.",
    "properties": _REST | {"error": _ERROR},
    "additionalProperties": ANSWER,
}
_TURNS = _list(
    _object(
        "turn_id",
        session=_TEXT,
        provider=_TEXT,
        turn_id=_TEXT,
        state=_TEXT,
        conversation_url=_MAYBE_TEXT,
    )
)
STOPPED = _or_error(_object("stopped", stopped=_TURNS))
SESSIONS = _or_error(_object("sessions", sessions=_TURNS, total=_COUNT))
STATUS = _or_error(
    _object(
        "browser",
        "providers",
        browser=_object("connected", connected=_FLAG, version=_TEXT, problem=_TEXT),
        providers=_list(
            _object("name", name=_TEXT, modes=_list(_TEXT), running=_COUNT, queued=_COUNT)
        ),
        turns=_TURNS,
        opened=_list(_TEXT),
        doctor=_list(_object("provider", "ok", provider=_TEXT, ok=_FLAG, step=_TEXT, next=_TEXT)),
    )
)
PREVIEW = _or_error(
    _object(
        "allowed",
        allowed=_FLAG,
        characters=_COUNT,
        bytes=_COUNT,
        redacted=_TEXT,
        files=_list(_object("name", "bytes", name=_TEXT, bytes=_COUNT)),
        findings=_FINDINGS,
        warnings=_WARNINGS,
    )
)
