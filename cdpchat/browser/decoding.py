"""The boundary around a site's decoder, which no fault of the decoder's gets past."""

from collections.abc import Callable
from typing import TypeVar

from cdpchat._trace import Trace
from cdpchat.errors import ChatError
from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.wire import Decoder, WireError

Result = TypeVar("Result")


class GuardedDecoder:
    """A decoder that fails only with `WireError`, whatever it meets.

    A site may change at any time, in a way that makes its decoder raise anything. Its state is
    then in doubt, so it has `crashed` for good, and the caller goes on without it.
    """

    def __init__(self, format: str, trace: Trace) -> None:
        self.crashed = False
        self._format, self._trace = format, trace
        self._decoder: Decoder | None = None

    def run(self, step: Callable[[Decoder], Result]) -> Result:
        """Do something with the decoder, or with a reader that it made."""
        if self.crashed:
            raise WireError("the decoder has crashed")
        try:
            self._decoder = self._decoder or new_decoder(self._format)
            return step(self._decoder)
        except (WireError, ChatError):
            raise
        except Exception as error:
            self.crashed = True
            self._trace.bug(f"the {self._format} decoder", error)
            raise WireError(f"the decoder failed with {type(error).__name__}") from None
