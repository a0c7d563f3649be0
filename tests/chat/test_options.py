"""Schemas, exclusions and each site's own mode, on scripted turns."""

import pytest

import cdpchat
from cdpchat.testing import Script, connect
from tests.library.support import codes, failure

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


async def ask(reply, prompt="?", truncated=False, policy=None, **options):
    script = Script().reply("site", reply, truncated=truncated)
    async with connect(script, policy=policy) as chat:
        return await chat.ask("site", prompt, **options), script.prompts[0]


@pytest.mark.parametrize(
    "reply",
    [
        '{"city": "Oslo"}',
        'So: {"city": "Oslo"}.',
        '```\n[1]\n```\n\n```json\n{"city": "Oslo"}\n```',
    ],
)
async def test_the_value_is_found_and_the_schema_follows_the_files(reply, tmp_path):
    (tmp_path / "a.txt").write_text("notes")
    answer, sent = await ask(reply, schema=CITY, context_files=[tmp_path / "a.txt"])
    assert (answer.data, answer.text, answer.to_json()["data"]) == (
        {"city": "Oslo"},
        reply,
        answer.data,
    )
    assert sent.index("notes") < sent.index('"required": ["city"]')


@pytest.mark.parametrize(("reply", "why"), [('{"city": 5}', "$.city"), ("Oslo", "no JSON")])
async def test_an_answer_that_does_not_fit_is_an_error_that_keeps_it(reply, why):
    error = await failure(ask(reply, schema=CITY))
    assert (error.code, error.sent, error.partial_text) == ("UNUSABLE_ANSWER", "yes", reply)
    assert why in error.message


async def test_a_part_of_an_answer_has_no_value():
    answer, _ = await ask('{"city": "Oslo"}', truncated=True, schema=CITY)
    assert (answer.state, answer.data) == ("truncated", None)


@pytest.mark.parametrize("schema", ["object", {"type": 5}, {"const": object()}, [CITY]])
async def test_a_bad_schema_sends_nothing(schema):
    error = await failure(ask("{}", schema=schema))
    assert (error.code, error.sent) == ("INVALID_REQUEST", "no")


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"properties": {"n": {"minimum": "1.5"}}}, "$.properties.n.minimum: '1.5' is not of type"),
        ({"type": "Object"}, "$.type: 'Object' is not one of"),
        ({"maximum": float("nan")}, "'maximum' must be a number that is finite"),
        ({"name": "city", "schema": CITY}, "would check nothing"),
        ({"title": "Oslo", "people": 5}, "'people' is no rule"),
        ({"items": {"$ref": "city.json"}}, "refers to 'city.json'"),
        (
            {"anyOf": [{"$ref": "#/$defs/town"}], "$defs": {"city": CITY}},
            "refers to '#/$defs/town'",
        ),
    ],
)
async def test_what_is_wrong_with_a_schema_is_named(schema, cause):
    assert cause in (await failure(ask("{}", schema=schema))).message


async def test_a_schema_of_an_older_draft_is_applied():
    draft = "http://json-schema.org/draft-07/schema#"
    schema = {"$schema": draft, "dependencies": {"a": {"type": "object"}, "b": ["c"]}}
    assert (await failure(ask('{"b": 1}', schema=schema))).code == "UNUSABLE_ANSWER"


async def test_a_schemas_words_go_as_they_were_written():
    schema = {"$ref": "#/definitions/a", "definitions": {"a": {"enum": ["東京"]}}, "x-note": "any"}
    answer, sent = await ask('"東京"', schema=schema)
    assert (answer.data, '["東京"]' in sent) == ("東京", True)


async def test_a_schema_passes_the_policy():
    error = await failure(ask("{}", schema={"examples": ["AKIA" + "Q7" * 8]}))
    assert error.code == "BLOCKED_BY_POLICY"


@pytest.mark.parametrize(
    ("given", "exclude", "kept"),
    [
        (["."], ["*.lock", "tests/"], "a.py src/b.py src/gen/c.py"),
        (["."], ["./a.py", "src/gen", "**/d.py"], "uv.lock src/b.py"),
        (["src"], ["gen/c.py"], "src/b.py"),
        (["**/*.py"], ["*.py", "!b.py"], "src/b.py"),
        (["a.py", "tests/d.py", "tests"], "tests", "a.py"),
        (["src"], ["{root}/src/gen"], "src/b.py"),
        (["src"], ["project"], "src/b.py src/gen/c.py"),
    ],
)
async def test_excluded_files_are_left_out(tmp_path, monkeypatch, given, exclude, kept):
    root = tmp_path / "project"
    for name in ("a.py", "uv.lock", "src/b.py", "src/gen/c.py", "tests/d.py"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("AKIA" + "Q7" * 8 if name == "tests/d.py" else "text")
    monkeypatch.chdir(root)
    exclude = exclude if isinstance(exclude, str) else [each.format(root=root) for each in exclude]
    answer, sent = await ask("Read.", context_files=given, exclude=exclude)
    assert [line[6:] for line in sent.splitlines() if line.startswith("File: ")] == kept.split()
    assert codes(answer) == []
    assert cdpchat.scan("?", context_files=given, exclude=exclude).redacted == sent


async def test_a_folder_is_not_left_out_for_the_name_of_one_above_it(tmp_path, monkeypatch):
    (root := tmp_path / "build").mkdir()
    (root / "a.py").write_text("text")
    monkeypatch.chdir(root)
    assert "a.py" in (await ask("Read.", context_files=["."], exclude=["build/"]))[1]


@pytest.mark.parametrize("exclude", [5, [5], [""], ["!"], {"a": "b"}])
async def test_a_bad_pattern_sends_nothing(exclude):
    assert (await failure(ask("Read.", exclude=exclude))).code == "INVALID_REQUEST"


async def test_each_site_of_a_comparison_has_its_own_mode():
    script = Script().reply("one", "1").reply("two", "2").reply("three", "3")
    async with connect(script) as chat:
        await chat.compare(["one/Pro", "two", "three"], "?", mode={"one": "high", "two": "a,b"})
        assert (
            "not compared" in (await failure(chat.compare(["one"], "?", mode={"x": "a"}))).message
        )
    modes = {sent.provider: sent.modes for sent in script.sent}
    assert modes == {"one": ("high",), "two": ("a", "b"), "three": ()}


async def test_a_generated_session_that_is_unknown_is_told():
    assert codes((await ask("Hi", session="chat-0123abcd"))[0]) == ["SESSION_RESTARTED"]
    assert codes((await ask("Hi", session="chat-notes"))[0]) == []
