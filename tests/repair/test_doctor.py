"""`doctor`, and what it writes for a maintainer."""

import json

import pytest

from cdpchat_drivers.scrubbing import scrubbed_recording, shapes
from cdpchat_drivers.site import WireHooks
from tests.frontends.support import call, open_client
from tests.library.support import typed_text
from tests.standins import Source, Sources, Thinking

from .support import every_site

pytestmark = pytest.mark.usefixtures("attached")

MARKER = "zebraquartz"
PLANTED = f"""<nav id="user-48151623" title="{MARKER}" data-owner="{MARKER}">
    <a href="/c/{MARKER}" data-testid="history-{MARKER}" aria-label="{MARKER}">{MARKER}</a>
    <img alt="{MARKER}" src="data:,{MARKER}"><input type="hidden" value="{MARKER}">
    <!-- {MARKER} --><script type="text/plain">{MARKER}</script></nav>"""


async def doctor(cli, *arguments):
    done = await cli("doctor", *arguments, "--json")
    (checkup,) = json.loads(done.out)["sites"]
    assert done.returncode == (not checkup["ok"])
    return checkup


async def test_it_names_each_selector_and_sends_nothing(perplexity, cli, chromium):
    checkup = await doctor(cli, "perplexity")
    assert (checkup["ok"], checkup["signed_in"], perplexity.prompts) == (True, True, [])
    assert checkup["controls"]["composer"] == '#ask-input[contenteditable="true"]'
    assert all(checkup["controls"].values())
    assert await typed_text(chromium, perplexity) == ""


@pytest.mark.parametrize(
    ("fault", "flags", "step", "command"),
    [
        ("signed_out", [], "opening", "cdpchat login gemini"),
        ("scrambled_markup", [], "controls", "cdpchat sites learn gemini"),
        ("scrambled_wire", ["--probe"], "wire", "cdpchat doctor gemini --probe --report"),
    ],
)
async def test_a_failure_names_its_step_and_the_next_command(
    gemini, cli, fault, flags, step, command
):
    setattr(gemini.faults, fault, True)
    checkup = await doctor(cli, "gemini", *flags)
    assert (checkup["step"], checkup["signed_in"]) == (step, fault != "signed_out")
    assert checkup["next"].startswith(command)


@every_site("claude")
async def test_a_probe_is_recorded_and_reported_without_the_account(site, cli, tmp_path):
    site.extra_markup = PLANTED
    sources = Sources([Source(f"Near {MARKER}", f"https://{MARKER}.example/")])
    site.reply(Thinking(f"The user lives in {MARKER}."), sources, "A fox ", "takes a nap.")
    report = tmp_path / "report.json"

    checkup = await doctor(cli, site.name, "--probe", "--record", tmp_path, "--report", report)

    assert (checkup["ok"], checkup["probe"]["agree"], len(site.prompts)) == (True, True, 1)
    recordings = [tmp_path / f"{site.name}-{kind}" for kind in ("stream.txt", "page.html")]
    for path in recordings:
        answer = json.loads((await cli("replay", site.name, path, "--json")).out)
        assert (answer.get("state"), answer.get("text")) == ("complete", "A fox takes a nap."), path
    (generation,) = site.generations
    for path in [report, *recordings]:
        for secret in (MARKER, "48151623", generation.id, generation.conversation):
            assert secret not in path.read_text("utf-8"), path
    assert "fox" not in report.read_text()
    (described,) = json.loads(report.read_text())["sites"]
    assert "<nav" in described["page"]
    assert any(part["response"] for part in described["wire"])


async def test_over_mcp(perplexity):
    async with open_client() as client:
        checkups = (await call(client, "chat_bridge_status", doctor=True))["doctor"]
    assert [each["provider"] for each in checkups if each["ok"]] == ["perplexity"]
    assert (len(checkups), perplexity.prompts) == (7, [])


async def test_values_of_every_kind_are_scrubbed():
    account = {"email": f"{MARKER}@example.org", "at": [52.520008, 13.404954], "user": 48151623}
    nested = json.dumps({MARKER: {"name": MARKER}, "u-4815-x": f"Bearer {MARKER}"})
    chunk = {"choices": [{"delta": {"content": "Hello"}}], **account, "meta": nested}
    text = f": {MARKER}\n\ndata: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
    for bare in (
        scrubbed_recording(text, WireHooks(format="openai-sse"), ["Hello"]),
        "".join(shapes(text)),
    ):
        assert '"choices"' in bare
        assert [word for word in (MARKER, "52.52", "13.40", "4815") if word in bare] == []
