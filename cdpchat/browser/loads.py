"""The whole responses to some of the requests that a page makes as it loads."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus

from cdpchat._recent import Recent
from cdpchat.browser.bodies import Bodies
from cdpchat.browser.link import Link
from cdpchat.browser.responses import path_matches
from cdpchat.cdp import network

MAX_AWAITED = 200


@asynccontextmanager
async def bodies_loaded(
    link: Link, paths: Sequence[str]
) -> AsyncIterator[Callable[[], Awaitable[bytes]]]:
    """Gives a way to wait for the next such body. The caller has to bound that wait."""
    awaited = Recent[None](MAX_AWAITED)
    async with link.session.listen(network.ResponseReceived, network.LoadingFinished) as events:

        async def next_body() -> bytes:
            while True:
                event = await events.receive()
                if isinstance(event, network.ResponseReceived):
                    head = event.response
                    if head.status == HTTPStatus.OK and path_matches(head.url, paths):
                        awaited.keep(event.request_id, None)
                elif event.request_id in awaited:
                    return await Bodies(link).whole(event.request_id)

        yield next_body
