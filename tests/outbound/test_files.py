import os
import sys
import traceback
from pathlib import Path

import pytest

import cdpchat
from cdpchat import Policy, outbound
from cdpchat.outbound import inspection
from cdpchat.outbound.files import MAX_FILE_BYTES, FileAccess
from cdpchat_policy.redaction import Vault

from .values import ADDRESS, KEY, PNG

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes or devices")


def admit(context_files=(), attachments=(), prompt="Look", *, confined=False, **policy):
    access = FileAccess(Policy(**policy), confined)
    return outbound.admit(prompt, context_files, attachments, access, Vault())


def blocked(*arguments, **options):
    with pytest.raises(cdpchat.BlockedByPolicy) as caught:
        admit(*arguments, **options)
    return caught.value


def test_context_files_follow_the_prompt_under_their_names(project):
    project("src/a.md", "```\ncode\n```\r\n")
    payload = admit(["src/a.md", Path("src/a.md").absolute()])
    assert payload.text == "Look\n\nFile: src/a.md\n````\n```\ncode\n```\n````"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_all_findings_come_at_once_with_their_places(project, encoding):
    project("notes.txt", f"Olá\r\n\r\né {KEY}\r\n".encode(encoding))
    project(".env", "A=1")
    report = cdpchat.scan(f"To {ADDRESS}", context_files=[".env", "notes.txt"])
    assert [(f.category, f.file, f.line, f.column) for f in report] == [
        ("pii", None, 1, 4),
        ("file", ".env", 1, 1),
        ("secret", "notes.txt", 3, 3),
    ]
    assert all("policy." in finding.setting for finding in report)
    assert not report.allowed
    assert "Olá\n\né REDACTED_SECRET_" in report.redacted
    assert not any(value in str(report.to_json()) for value in (KEY, ADDRESS, "A=1"))


def test_a_files_name_is_scanned_and_never_repeated(project):
    project(f"{ADDRESS} notes.txt", "Hi")
    error = blocked([f"{ADDRESS} notes.txt"])
    assert ADDRESS not in str(error.to_json())
    assert ADDRESS not in admit(["."], pii="redact").text
    with pytest.raises(cdpchat.InvalidRequest, match="cannot be read") as caught:
        admit([KEY])
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_a_denied_file_is_blocked_whatever_is_allowed_unless_named(project):
    project("config/.ENV.local", "A=1")
    assert (
        blocked(["config/.ENV.local"], secret="allow").findings[0].setting == "policy.allow_files"
    )
    assert "A=1" in admit(["config/.ENV.local"], allow_files=[".env.local"]).text
    project("plan.md", "x")
    assert blocked(["plan.md"], deny_files=["plan.*"]).findings[0].rule == "custom"


def test_a_pasted_diff_of_a_denied_file_is_blocked():
    diff = "Review:\ndiff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-A=1\n+A=2\n"
    (finding,) = blocked(prompt=diff, secret="redact").findings
    assert (finding.category, finding.line) == ("file", 2)
    preview = cdpchat.scan(diff + "Thanks").redacted
    assert ("A=" in preview, preview.endswith("Thanks")) == (False, True)


def test_our_own_token_is_denied_wherever_home_is(project):
    token = project("elsewhere/token", "x")
    with pytest.raises(cdpchat.BlockedByPolicy):
        outbound.admit("?", [token], (), FileAccess(Policy(), own_dirs=(token.parent,)), Vault())


@posix_only
def test_links_are_judged_by_where_they_lead(project, tmp_path):
    Path("harmless.txt").symlink_to(project(".env", "A=1"))
    assert blocked(["harmless.txt"]).findings[0].category == "file"
    (tmp_path / "outside.txt").write_text("x")
    Path("inside.txt").symlink_to(tmp_path / "outside.txt")
    assert blocked(["inside.txt"], confined=True).findings[0].rule == "outside-allowed-roots"


@posix_only
def test_pipes_and_devices_are_refused_without_waiting(project):
    os.mkfifo("pipe")
    rules = [finding.rule for finding in blocked(["pipe"], ["/dev/null"]).findings]
    assert rules == ["not-a-regular-file"] * 2


@pytest.mark.parametrize("path", ["../project2/a.txt", "../absent.txt", "../*/a.txt", "*/../.."])
def test_a_confined_caller_stays_under_the_working_directory(project, tmp_path, path):
    project("../project2/a.txt", "x")
    assert "policy.allowed_roots" in blocked([path], confined=True).message
    assert "x" in admit(["../project2/a.txt"], confined=True, allowed_roots=[tmp_path]).text


def test_home_is_no_default_root(project, monkeypatch):
    project("a.txt", "x")
    assert admit(["a.txt"], confined=True).context
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path.cwd()))
    assert blocked(["a.txt"], confined=True).findings[0].rule == "outside-allowed-roots"


def test_an_image_goes_with_a_warning_or_is_blocked_by_setting(project):
    project("shot.png", PNG)
    payload = admit(attachments=["shot.png"])
    assert [warning.code for warning in payload.warnings] == ["FILE_NOT_SCANNED"]
    assert (payload.attachments[0].media_type, payload.attachments[0].data) == ("image/png", PNG)
    assert blocked((), ["shot.png"], unscannable="block").findings[0].rule == "unscannable-file"


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        (b"PK\x03\x04\0\0\0\0" * 9, "binary-file"),
        (KEY.encode(), "github"),
        (f"%PDF-1.4\n{ADDRESS}".encode(), "email"),
        (b"%PDF-1.4\n\0(" + KEY.encode() + b") Tj", "github"),
    ],
)
def test_a_name_does_not_make_a_file_an_image(project, content, rule):
    project("shot.png", content)
    assert rule in blocked((), ["shot.png"]).findings[0].rule


def test_an_attachment_is_the_bytes_that_were_scanned(project):
    clean = project("clean.txt", "é\r\n".encode("utf-16"))
    project("keyed.txt", f"é {KEY}".encode("utf-16"))
    original = clean.read_bytes()
    first, second = admit((), ["clean.txt", "keyed.txt"], secret="redact").attachments
    clean.write_text(KEY)
    assert first.data == original
    assert second.data.decode().startswith("é REDACTED_SECRET_")


def test_a_folder_honours_gitignore_and_lists_what_it_skips(project):
    project(".git/config", "x")
    project(".gitignore", "*.log\nbuild/\n!\n")
    project("src/.gitignore", "!keep.log")
    for name in ("a.py", "deep/b.py", "keep.log", "drop.log", "build/c.py", ".env"):
        project(f"src/{name}", "x")
    project("src/logo.png", PNG)

    def names(payload):
        return [line[6:] for line in payload.context.split("\n") if line.startswith("File: ")]

    payload = admit(["src"])
    assert names(payload) == ["src/.gitignore", "src/a.py", "src/keep.log", "src/deep/b.py"]
    assert "src/.env (" in payload.warnings[0].message
    assert "src/logo.png (binary-file)" in payload.warnings[0].message
    assert names(admit(["src/*.py"])) == ["src/a.py"]
    assert names(admit(["**/*.py"])) == ["src/a.py", "src/deep/b.py"]
    assert names(admit(["src/build"])) == ["src/build/c.py"]
    with pytest.raises(cdpchat.InvalidRequest, match="no text file"):
        admit(["src/*.rs"])
    assert blocked(["src/.e*"]).findings[0].setting == "policy.allow_files"


@posix_only
def test_a_bad_glob_and_a_path_that_a_custom_rule_matches(project):
    with pytest.raises(cdpchat.InvalidRequest, match="not a valid glob"):
        admit(["*\\"])
    with pytest.raises(cdpchat.InvalidRequest, match=r"'\*+' cannot be read"):
        admit(["emp123"], rules=[cdpchat.CustomRule("badge", r"emp\d+")])


def test_a_file_past_the_limit_is_refused_unread(project):
    os.truncate(project("huge.txt"), MAX_FILE_BYTES + 1)
    with pytest.raises(cdpchat.InvalidRequest, match="limit of 50 MB"):
        admit(["huge.txt"])


@pytest.mark.parametrize("paths", [[1], [""], ["a\0b"], 5])
def test_what_is_no_path_is_refused(paths):
    with pytest.raises(cdpchat.InvalidRequest, match="list of paths"):
        admit(paths)


def test_if_the_scanner_fails_nothing_goes_and_nothing_is_quoted(monkeypatch):
    def fail(text, policy):
        raise ValueError(text)

    monkeypatch.setattr(inspection, "scan", fail)
    error = blocked(prompt=KEY, secret="allow")
    assert KEY not in "".join(traceback.format_exception(error))
