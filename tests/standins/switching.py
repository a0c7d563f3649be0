"""What a user does with a stand-in's list of chats. The conversation "" is the new chat."""


def link(conversation):
    """An expression for a chat's link. It holds in the page's own world, scrambled or not."""
    return f"""document.querySelector('#chats [data-chat="{conversation}"]')"""


async def click_chat(chromium, tab, conversation=""):
    """Click a chat's link, once it is listed. Only the address is sure to have changed by then."""
    await chromium.until(tab, link(conversation))
    await chromium.evaluate(tab, f"{link(conversation)}.click()")


async def until_chat_shows(chromium, tab, conversation=""):
    await chromium.until(tab, f"{link(conversation)}?.ariaCurrent")


async def switch_chat(chromium, tab, conversation=""):
    await click_chat(chromium, tab, conversation)
    await until_chat_shows(chromium, tab, conversation)
