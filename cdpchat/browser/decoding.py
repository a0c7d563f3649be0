"""The boundary around a site's decoder, which no fault of the decoder's gets past."""

from collections.abc import Callable
from typing import TypeVar

from cdpchat._trace import Trace
from cdpchat.errors import ChatError
from cdpchat_drivers.catalog import decoder_for
from cdpchat_drivers.site import WireHooks
from cdpchat_drivers.wire import Decoder, WireError

Result = TypeVar("Result")


class GuardedDecoder:
    """A decoder that fails only with `WireError`, whatever it meets.

    A site may change at any time, in a way that makes its decoder raise anything. Its state is
    then in doubt, so it has `crashed` for good, and the caller goes on without it.
    """

    def __init__(self, wire: WireHooks, trace: Trace) -> None:
        self.crashed = False
        self._wire, self._trace = wire, trace
        self._decoder: Decoder | None = None

    def run(self, step: Callable[[Decoder], Result]) -> Result:
        """Do something with the decoder, or with a reader that it made."""
        if self.crashed:
            raise WireError("the decoder has crashed")
        try:
            self._decoder = self._decoder or decoder_for(self._wire)
            return step(self._decoder)
        except (WireError, ChatError):
            raise
        except Exception as error:
            self.crashed = True
            self._trace.bug(f"the {self._wire.format or self._wire.framing} decoder", error)
            raise WireError(f"the decoder failed with {type(error).__name__}") from None
