"""Text that is not Unicode is never garbled in silence."""

import json

import pytest

import cdpchat
from cdpchat_policy.decoding import decode

from .values import KEY

LEGACY = {
    "shift_jis": "満潮は六時です。",
    "cp1251": "Прилив в шесть.",
    "cp850": "Maré às seis, Müller.",
}


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("text", ["", "é", "Olá, 満潮\r\n🌊"])
def test_unicode_is_read_whatever_encoding_is_named(encoding, text):
    for named in (None, "cp1251"):
        assert decode(text.encode(encoding), named) == (text.replace("\r", ""), None)


@pytest.mark.parametrize("text", ["café", "“€5”", "Olá", '<?xml encoding="koi8-r"?>é'])
def test_windows_1252_is_assumed(text):
    assert decode(text.encode("cp1252")) == (text, "windows-1252")


@pytest.mark.parametrize("encoding", LEGACY)
def test_a_guess_is_named_and_can_be_overridden(project, encoding):
    data = project("old.txt", LEGACY[encoding].encode(encoding)).read_bytes()
    project("new.txt", LEGACY[encoding])
    (warning,) = cdpchat.scan("?", context_files=["."]).warnings
    assert warning.code == "ENCODING_ASSUMED"
    assert f"we read old.txt as {decode(data).assumed}." in warning.message
    assert decode(data, encoding) == (LEGACY[encoding], None)


def test_utf8_that_is_cut_in_its_last_character():
    data = "Olá, maré".encode()[:-1]
    assert decode(data).assumed == "windows-1252"
    assert decode(data, "utf-8") == ("Olá, mar\ufffd", "utf-8")


def test_a_secret_is_found_whatever_is_assumed(project):
    project("old.txt", f"鍵、 {KEY}".encode("shift_jis"))
    assert [finding.rule for finding in cdpchat.scan("?", attachments=["old.txt"])] == [
        "github-token"
    ]


async def test_the_site_gets_files_and_piped_input_as_meant(project, cli, perplexity, attached):
    text = LEGACY["shift_jis"]
    data = project("old.txt", text.encode("shift_jis")).read_bytes()
    named = await cli("ask", "perplexity", "-f", "old.txt", "--encoding", "sjis", stdin=data)
    assert (perplexity.prompts, named.err) == ([f"{text}\n\nFile: old.txt\n```\n{text}\n```"], "")

    guessed = await cli("ask", "perplexity", "--json", stdin="café".encode("cp1252"))
    (warning,) = json.loads(guessed.out)["warnings"]
    assert "piped input as windows-1252" in warning["message"]
    assert perplexity.prompts[1] == "café"


@pytest.mark.parametrize("name", ["klingon", "base64"])
async def test_an_unknown_encoding_is_refused(cli, name):
    done = await cli("check", "?", "--encoding", name)
    assert (done.returncode, "shift_jis" in done.err) == (2, True)
