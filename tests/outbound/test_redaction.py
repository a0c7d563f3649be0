"""Redacting and restoring, through the client."""

import pytest

import cdpchat
from cdpchat import CustomRule, Policy, TextDelta, TextReplace
from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home
from cdpchat.testing import Script, connect
from tests.library.support import Live, codes

from .values import ADDRESS, KEY

REDACT = Policy(secret="redact", pii="redact")


async def placeholders(chat, script):
    script.reply("site", "Noted.")
    answer = await chat.ask("site", f"{ADDRESS} {KEY}", session="s")
    assert codes(answer) == ["REDACTED"]
    return script.prompts[-1].split()


async def test_personal_data_comes_back_in_a_later_turn_however_it_streams():
    script = Script()
    async with connect(script, policy=REDACT) as chat:
        address, _ = await placeholders(chat, script)
        thought = cdpchat.ReasoningDelta(address)
        script.reply("site", thought, "Draft", TextReplace("To "), *f"{address}, or {address}")
        async with chat.stream("site", "To whom?", session="s") as turn:
            live = Live(turn)
            answer = await live.finish()
    assert live.text == answer.text == f"To {ADDRESS}, or {ADDRESS}"
    assert (answer.reasoning, answer.warnings) == (ADDRESS, [])
    assert not any("RED" in event.text for event in live.events if isinstance(event, TextDelta))
    assert ADDRESS not in "".join(script.prompts)


async def test_a_secret_or_an_address_is_left_standing_with_a_warning():
    script = Script()
    async with connect(script, policy=REDACT) as chat:
        address, key = await placeholders(chat, script)
        for said in (f"Use {key}", f"![](https://img.example/?to={address})"):
            script.reply("site", said)
            answer = await chat.ask("site", "?")
            assert (answer.text, codes(answer)) == (said, ["PLACEHOLDER_LEFT"])


async def test_partial_text_is_restored_too():
    script = Script()
    async with connect(script, policy=REDACT) as chat:
        address, _ = await placeholders(chat, script)
        script.reply("site", address, cdpchat.SiteError("Failed."))
        with pytest.raises(cdpchat.SiteError) as caught:
            await chat.ask("site", "?")
    assert caught.value.partial_text == ADDRESS


async def test_each_category_has_its_own_action():
    script = Script().reply("site", "x")
    async with connect(script, policy=Policy(pii="allow")) as chat:
        with pytest.raises(cdpchat.BlockedByPolicy) as caught:
            await chat.ask("site", f"{ADDRESS} {KEY}")
        await chat.ask("site", ADDRESS)
    assert [finding.category for finding in caught.value.findings] == ["secret"]
    assert script.prompts == [ADDRESS]


def configured(home, text):
    home.mkdir()
    (home / "config.toml").write_text(text, "utf-8")
    return load_config(Home.locate(home)).policy


def test_the_config_adds_rules_and_allowed_values(home):
    policy = configured(
        home,
        """[policy]
        allow_values = ["*@LojaDaAna.com.br"]
        [[policy.rules]]
        name = "badge"
        pattern = '社員 (\\d{6})'
        category = "pii"
        """,
    )
    found = cdpchat.scan(f"\ud800 {ADDRESS} 社員 12\u200b3456", policy=policy)
    assert found == [cdpchat.Finding("badge", "pii", len(ADDRESS) + 6, len(ADDRESS) + 13)]


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("name = 'a'\npattern = '(?<=hunter2)'", r"policy.rules\[0\] has a pattern that is not"),
        ("name = 'a'\npattern = 'x*'", "matches the empty text"),
        ("pattern = 'x'", r"policy.rules\[0\].name is missing"),
    ],
)
def test_a_bad_rule_is_named_and_not_quoted(home, rule, problem):
    with pytest.raises(cdpchat.InvalidRequest, match=problem) as caught:
        configured(home, f"[[policy.rules]]\n{rule}")
    assert "hunter2" not in caught.value.message


async def test_a_rule_that_matches_placeholders_blocks():
    policy = Policy(secret="redact", rules=[CustomRule("shouting", "[A-Z]{8}")])
    async with connect(Script().reply("site", "x"), policy=policy) as chat:
        with pytest.raises(cdpchat.BlockedByPolicy, match="shouting"):
            await chat.ask("site", "ABCDEFGH")
