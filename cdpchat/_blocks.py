"""Context managers that say how to use them, when they are used in some other way."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from functools import wraps
from typing import Any, NoReturn, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class _Advising:
    def __init__(self, block: Any, advice: str) -> None:
        self._block, self._advice = block, advice

    def _advise(self, *_: object) -> NoReturn:
        raise TypeError(self._advice)

    __enter__: Any = _advise
    __aenter__: Any = _advise
    __exit__ = __aexit__ = __iter__ = __aiter__ = __await__ = _advise


class _AsyncBlock(_Advising):
    def __aenter__(self) -> Any:
        return self._block.__aenter__()

    def __aexit__(self, *exception: object) -> Any:
        return self._block.__aexit__(*exception)

    def __call__(self, function: Any) -> Any:
        return self._block(function)  # One of contextlib's is a decorator too.


class _Block(_Advising):
    def __enter__(self) -> Any:
        return self._block.__enter__()

    def __exit__(self, *exception: object) -> Any:
        return self._block.__exit__(*exception)


def advising(advice: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Decorates a function that returns a context manager."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def call(*arguments: P.args, **keywords: P.kwargs) -> Any:
            block = function(*arguments, **keywords)
            kind = _AsyncBlock if isinstance(block, AbstractAsyncContextManager) else _Block
            return kind(block, advice)

        return call

    return decorate
