"""The Runtime domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

from typing import Any

import attrs

from cdpchat.cdp.messages import Command, Event


@attrs.frozen(kw_only=True)
class RemoteObject:
    type: str
    subtype: str | None = None
    value: Any = attrs.field(default=None, repr=False)
    description: str | None = attrs.field(default=None, repr=False)
    object_id: str | None = None


@attrs.frozen(kw_only=True)
class CallArgument:
    value: Any = attrs.field(default=None, repr=False)
    object_id: str | None = None


@attrs.frozen(kw_only=True)
class ExceptionDetails:
    text: str = attrs.field(repr=False)
    line_number: int
    column_number: int
    exception: RemoteObject | None = None


@attrs.frozen(kw_only=True)
class ExecutionContextDescription:
    id: int
    origin: str
    name: str
    unique_id: str
    aux_data: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class Enable(Command[None]):
    cdp_method = "Runtime.enable"


@attrs.frozen(kw_only=True)
class EvaluateResult:
    result: RemoteObject
    exception_details: ExceptionDetails | None = None


@attrs.frozen(kw_only=True)
class Evaluate(Command[EvaluateResult]):
    cdp_method = "Runtime.evaluate"
    cdp_result = EvaluateResult

    expression: str = attrs.field(repr=False)
    context_id: int | None = None
    return_by_value: bool | None = None
    user_gesture: bool | None = None
    await_promise: bool | None = None
    unique_context_id: str | None = None


@attrs.frozen(kw_only=True)
class CallFunctionOnResult:
    result: RemoteObject
    exception_details: ExceptionDetails | None = None


@attrs.frozen(kw_only=True)
class CallFunctionOn(Command[CallFunctionOnResult]):
    cdp_method = "Runtime.callFunctionOn"
    cdp_result = CallFunctionOnResult

    function_declaration: str = attrs.field(repr=False)
    object_id: str | None = None
    arguments: list[CallArgument] | None = None
    return_by_value: bool | None = None
    user_gesture: bool | None = None
    await_promise: bool | None = None
    execution_context_id: int | None = None
    unique_context_id: str | None = None


@attrs.frozen(kw_only=True)
class AddBinding(Command[None]):
    cdp_method = "Runtime.addBinding"

    name: str
    execution_context_id: int | None = None
    execution_context_name: str | None = None


@attrs.frozen(kw_only=True)
class ConsoleAPICalled(Event):
    cdp_method = "Runtime.consoleAPICalled"

    type: str
    args: list[RemoteObject]
    execution_context_id: int
    timestamp: float


@attrs.frozen(kw_only=True)
class ExceptionThrown(Event):
    cdp_method = "Runtime.exceptionThrown"

    timestamp: float
    exception_details: ExceptionDetails


@attrs.frozen(kw_only=True)
class BindingCalled(Event):
    cdp_method = "Runtime.bindingCalled"

    name: str
    payload: str = attrs.field(repr=False)
    execution_context_id: int


@attrs.frozen(kw_only=True)
class ExecutionContextCreated(Event):
    cdp_method = "Runtime.executionContextCreated"

    context: ExecutionContextDescription


@attrs.frozen(kw_only=True)
class ExecutionContextsCleared(Event):
    cdp_method = "Runtime.executionContextsCleared"


@attrs.frozen(kw_only=True)
class RunIfWaitingForDebugger(Command[None]):
    cdp_method = "Runtime.runIfWaitingForDebugger"
