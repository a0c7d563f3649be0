"""Pages with the known hooks and nothing more. A driver must not lean on a guess about the rest."""

import json
from pathlib import Path

import pytest
from starlette.responses import HTMLResponse, JSONResponse, Response

import cdpchat
from tests.drivers.decoding import sse
from tests.drivers.test_chatgpt import answer as chatgpt_frames
from tests.drivers.test_chatgpt import sse as chatgpt_sse
from tests.library.support import codes, failure

PAGES = Path(__file__).with_name("bare")
HOSTS = {
    "chatgpt": "chatgpt.com",
    "gemini": "gemini.google.com",
    "perplexity": "www.perplexity.ai",
}
CANDIDATE = ["rc_1", ["Tea."], *[None] * 6, [2]]
RECORD = ["wrb.fr", None, json.dumps([None, ["c_1", "r_1"], None, None, [CANDIDATE]])]
BLOCK = {"intended_usage": "ask_text", "markdown_block": {"answer": "Tea."}}


class Bare:
    extra_hosts = ()

    def __init__(self, name, options):
        self.host, self.sent = HOSTS[name], []
        self.streams = {
            "conversation": chatgpt_sse(*chatgpt_frames("Tea.")),
            "StreamGenerate": ")]}'\n\n" + json.dumps([RECORD]) + '\n[["e",2]]\n',
            "perplexity_ask": sse(
                {"status": "COMPLETED", "final_sse_message": True, "blocks": [BLOCK]}
            ),
            "subscribe": sse({"file_uuid": "f", "success": True}),
        }
        common, page = ((PAGES / f).read_text("utf-8") for f in ("common.js", f"{name}.html"))
        self._page = (
            f"<!doctype html><script>options = {json.dumps(options)};{common}</script>{page}"
        )

    def attach(self, nursery):
        pass

    def detach(self):
        pass

    async def app(self, scope, receive, send):
        body = (await receive()).get("body")
        last = scope["path"].rpartition("/")[2]
        if last == "record":
            self.sent.append(json.loads(body))
        if last in self.streams:
            response = Response(self.streams[last], media_type="text/event-stream")
        else:
            response = HTMLResponse(self._page) if scope["method"] == "GET" else JSONResponse({})
        await response(scope, receive, send)


@pytest.fixture
def bare(standin_server, site_file):
    def mount(name, **options):
        site_file(name, min_interval_s=0, settle_s=0)
        return standin_server.mount(Bare(name, options))

    return mount


@pytest.fixture
async def chat(cdp_url, home):
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as client:
        yield client


@pytest.mark.parametrize(
    ("name", "options", "model", "mode", "recorded_mode"),
    [
        ("chatgpt", {"chip": "<div>NAME</div>"}, "6.2", "high", 2),
        ("chatgpt", {"chip": "<div><span>NAME</span><button>x</button></div>"}, "6", "instant", 0),
        ("gemini", {}, "Pro", "high", "High"),
        ("gemini", {"radios": True}, "Pro", "medium", "Medium"),
        ("perplexity", {}, "Sonar", "research", "Deep Research"),
    ],
)
async def test_choices_and_files(bare, chat, tmp_path, name, options, model, mode, recorded_mode):
    files = ["a.txt", "b.txt"] if name == "chatgpt" else ["a.txt"]
    for file in files:
        (tmp_path / file).write_text("Leaves")

    with bare(name, **options) as site:
        answer = await chat.ask(
            name, "Drink?", model=model, mode=mode, attachments=[tmp_path / f for f in files]
        )

    assert site.sent == [
        {"prompt": "Drink?", "model": model, "mode": recorded_mode, "files": files}
    ]
    assert (answer.text, answer.capture, codes(answer)) == ("Tea.", "wire", [])


@pytest.mark.parametrize("capture", ["wire", "page"])
async def test_an_earlier_page_that_is_hidden_by_its_size(bare, chat, site_file, capture):
    with bare("chatgpt", earlier=True) as site:
        site_file("chatgpt", settle_s=0, capture=capture)
        answer = await chat.ask("chatgpt", "Drink?", mode="high")

    assert (answer.text, answer.capture, len(site.sent)) == ("Tea.", capture, 1)


@pytest.mark.parametrize(
    ("wall", "code"),
    [
        ('<a href="https://auth.openai.com/auth/login?next=1">Entrar</a>', "AUTH_REQUIRED"),
        ('<div id="modal-conversation-history-rate-limit">Espere</div>', "RATE_LIMITED"),
        (
            '<div role="dialog" style="position:fixed;inset:0">Too many requests</div>',
            "RATE_LIMITED",
        ),
        (
            '<div id="modal-subscription-failure" style="position:fixed;inset:0">Pague</div>',
            "INPUT_REQUIRED",
        ),
    ],
)
async def test_chatgpts_walls(bare, chat, wall, code):
    with bare("chatgpt", wall=wall) as site:
        error = await failure(chat.ask("chatgpt", "Drink?"))

    assert (error.code, error.sent, site.sent) == (code, "no", [])


@pytest.mark.parametrize(
    ("within", "shown"),
    [
        ("main", '<div role="alert">Falhou</div>'),
        ("[data-turn-key]", '<div>Falhou. <a href="https://help.openai.com/">Ajuda</a></div>'),
    ],
)
async def test_what_chatgpt_shows_in_place_of_an_answer(bare, chat, within, shown):
    with bare("chatgpt", within=within, instead=shown) as site:
        site.streams["conversation"] = b""
        error = await failure(chat.ask("chatgpt", "Drink?"))

    assert (error.code, error.sent) == ("SITE_ERROR", "yes")
    assert "Falhou" in str(error)
