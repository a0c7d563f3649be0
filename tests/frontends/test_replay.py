"""Every Perplexity recording through `cdpchat replay`."""

import json

import pytest

from tests.selection import matrix

from .support import RECORDING, assert_is_the_recorded_answer


@pytest.fixture
def replay(cli):
    async def replay(path):
        done = await cli("replay", "perplexity", path, "--json")
        return done.returncode, json.loads(done.out)

    return replay


async def test_the_complete_stream(replay, captures):
    status, answer = await replay(captures / RECORDING)
    assert status == 0
    assert_is_the_recorded_answer(answer)


@pytest.mark.parametrize(
    ("name", "state", "characters", "sources"),
    [
        ("search-truncated-2026-08-04.sse", "truncated", 458, 10),
        ("search-truncated-2026-07-31.sse", "truncated", 851, 15),
        ("thread-multiturn-2026-08-01.json", "complete", 1017, 10),
        ("research-clarify-2026-08-01.json", "truncated", 0, 0),
    ],
)
async def test_the_other_bodies(replay, captures, name, state, characters, sources):
    status, answer = await replay(captures / "perplexity" / name)
    assert (status, answer["state"]) == (int(state != "complete"), state)
    assert (len(answer["text"]), len(answer["sources"])) == (characters, sources)


async def test_a_saved_page_gives_its_last_answer(replay, captures):
    status, answer = await replay(captures / "perplexity/thread-old-layout-2026-02-27.html")
    assert (status, answer["capture"]) == (0, "page")
    assert answer["text"].count(r"\int_0^1") == 1


async def test_a_page_with_no_answer_is_no_success(replay, captures):
    status, failure = await replay(captures / "perplexity/composer-typed-2026-09-26.html")
    assert (status, failure["error"]["code"]) == (1, "SITE_CHANGED")


async def test_a_refusal_and_an_unknown_format_are_errors(replay, tmp_path):
    path = tmp_path / "body.sse"
    for body, code in [
        ('data: {"backend_uuid": "b", "error_code": "PRO_RATE_LIMITED"}\n\n', "RATE_LIMITED"),
        ("Dear diary,\n\nnothing happened.\n", "SITE_CHANGED"),
    ]:
        path.write_text(body)
        status, failure = await replay(path)
        assert (status, failure["error"]["code"]) == (1, code)


async def test_a_saved_page_gives_its_model_and_its_notice(cli, tmp_path):
    (tmp_path / "page.html").write_text(
        '<main><div data-message-author-role="user">Hi</div>'
        '<div data-message-author-role="assistant" data-message-model-slug="gpt-6">'
        '<div class="markdown"><p>Hello</p></div></div><div role="alert">Memory full</div></main>'
    )
    answer = json.loads((await cli("replay", "chatgpt", tmp_path / "page.html", "--json")).out)
    assert (answer["text"], answer["model"]) == ("Hello", "gpt-6")
    assert "Memory full" in answer["warnings"][0]["message"]


@pytest.mark.parametrize("encoding", ["utf-16", matrix("utf-16-le"), matrix("utf-32")])
async def test_a_body_that_a_shell_saved_again(replay, tmp_path, encoding):
    body = 'data: {"backend_uuid": "b", "error_code": "PRO_RATE_LIMITED"}\r\n\r\n'
    (path := tmp_path / "body.sse").write_bytes(body.encode(encoding))
    assert (await replay(path))[1]["error"]["code"] == "RATE_LIMITED"
