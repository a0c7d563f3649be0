"""A file that a chat has made is taken from the page's own download, however the page does that."""

import json

import pytest

from cdpchat import File
from cdpchat.chat.exchange import downloads
from tests.selection import matrix

from .sketch import HOOKS
from .support import codes, only_tab

DATA = bytes(range(256)) * 9000  # More than two pieces of any reading.
ATTACHMENT = {
    "content-type": "text/csv",
    "content-disposition": "attachment; filename*=UTF-8''mar%C3%A9s.csv",
}

CARDS = """const link = (more) => Object.assign(document.createElement("a"), more);
async function saveBlob(name) {
  const href = URL.createObjectURL(await (await fetch(`/file/${name}`)).blob());
  link({ href, download: "marés.csv" }).click(); URL.revokeObjectURL(href);
}
async function answer(prompt) {
  add("me", prompt); busy(true);
  add("bot", (await (await post(prompt, { text: "Here it is." })).json()).text);
  for (const name of %s) {
    const card = add("card", name);
    const save = Object.assign(document.createElement("button"), { className: "save" });
    save.onclick = () => { %s };
    %s;
  }
  busy(false);
}"""
IN_THE_CARD = "card.append(save)"
IN_A_VIEWER = """card.onclick = () => {
  setTimeout(() => document.body.append(save), 100);
  onkeydown = ({ key }) => key === "Escape" && save.remove();
}"""


@pytest.fixture
def offer(sketch, site_file):
    hooks = HOOKS | {"file": [".card"], "download": [".save"]}
    site_file("sketch", url=sketch.url, settle_s=0, page=hooks)
    sketch.headers["content-security-policy"] = "connect-src 'self'"
    sketch.files["tides"] = DATA, ATTACHMENT

    def offer(how, where=IN_THE_CARD, names=("tides",)):
        sketch.draw(CARDS % (json.dumps(names), how, where))

    return offer


@pytest.mark.parametrize(
    "how",
    [
        "saveBlob(name)",
        "link({ href: `/file/${name}`, download: '' }).click()",
        matrix("link({ href: `/file/${name}`, target: '_blank' }).click()"),
        matrix("location.href = `/file/${name}`"),
        "open(`/file/${name}`)",
        matrix(
            "thread.append(Object.assign(document.createElement('iframe'), "
            "{ src: `/file/${name}`, hidden: true }))"
        ),
    ],
    ids=["blob", "link", "new-tab", "navigation", "window", "frame"],
)
async def test_its_bytes_are_returned_and_chrome_saves_nothing(
    chat, offer, how, chromium, sketch, tmp_path
):
    offer(how)
    async with chromium.watching_downloads(tmp_path / "downloads") as begun:
        answer = await chat.ask("sketch", "A table, please")

    assert (answer.files, codes(answer)) == ([File("marés.csv", "text/csv", DATA)], [])
    assert answer.to_json()["files"] == [
        {"name": "marés.csv", "media_type": "text/csv", "bytes": len(DATA)}
    ]
    assert begun == []
    assert list((await chromium.tabs(sketch.url)).values()) == [sketch.url]


async def test_the_users_own_download_goes_where_it_always_does(
    chat, offer, chromium, sketch, tmp_path
):
    offer("saveBlob(name)")
    async with chromium.watching_downloads(tmp_path / "downloads", expected=1) as begun:
        await chat.ask("sketch", "A table, please")
        tab = await only_tab(chromium, sketch)
        await chromium.evaluate(tab, "document.querySelector('.save').click()")
    assert begun == ["marés.csv"]


async def test_a_viewer_is_opened_for_each_file_and_closed_again(chat, offer, chromium, sketch):
    sketch.files["winds"] = b"west", {"content-disposition": "attachment"}
    offer("location.href = `/file/${name}`", IN_A_VIEWER, ["tides", "winds"])

    answer = await chat.ask("sketch", "Two tables, please")

    assert [(file.name, file.data) for file in answer.files] == [
        ("marés.csv", DATA),
        ("winds", b"west"),
    ]
    tab = await only_tab(chromium, sketch)
    assert not await chromium.evaluate(tab, "!!document.querySelector('.save')")


@pytest.mark.parametrize(
    "how", ["location.href = '/file/expired'", matrix("")], ids=["error-page", "nothing"]
)
async def test_one_that_cannot_be_had_is_named_and_the_chat_stays(chat, offer, how):
    offer(how)
    answer = await chat.ask("sketch", "A table, please", session="s")
    again = await chat.ask("sketch", "And now?", session="s")

    assert (answer.state, answer.files, codes(answer)) == ("complete", [], ["FILE_NOT_CAPTURED"])
    assert "tides" in answer.warnings[0].message
    assert again.state == "complete"


@pytest.mark.parametrize("how", ["saveBlob(name)", "location.href = `/file/${name}`"])
async def test_files_are_taken_only_up_to_a_size(chat, offer, how, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_BYTES", len(DATA) * 3 // 2)
    offer(how, names=["tides", "tides"])
    answer = await chat.ask("sketch", "Two tables, please")
    assert (len(answer.files), codes(answer)) == (1, ["FILE_NOT_CAPTURED"])
