"""The CDP client by itself: save a picture of a page.

python examples/screenshot.py http://127.0.0.1:9222 https://example.org/ page.png
"""

import base64
import sys

import trio

from cdpchat.cdp import open_cdp, page, target


async def main(browser: str, url: str, file: str) -> None:
    async with open_cdp(browser) as connection:
        tab = await connection.execute(target.CreateTarget(url="about:blank"))
        async with connection.open_session(tab.target_id) as session:
            await session.execute(page.Enable())
            async with session.wait_for(page.LoadEventFired):
                await session.execute(page.Navigate(url=url))
            picture = await session.execute(page.CaptureScreenshot())
        await connection.execute(target.CloseTarget(target_id=tab.target_id))
    await trio.Path(file).write_bytes(base64.b64decode(picture.data))


trio.run(main, *sys.argv[1:])
