"""tools/check_javascript.py, on trees with planted files."""

import re
import subprocess
import sys

import pytest

from tools import check_javascript

MODULES = "cdpchat/browser/js/modules"
OLD = "tests/standins/web/dom.js"
TYPED = "/** @param {number} n */\nexport const twice = (n) => 2 * n;\n"
UNTYPED = "export const twice = (n) => 2 * n;\n"
UNDEFINED = "export const a = nowhere;\n"


@pytest.fixture
def check(tmp_path):
    def check(files):
        for name, source in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(source, "utf-8")
        command = [sys.executable, check_javascript.__file__, tmp_path]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
        return done.returncode, done.stdout.replace("\\", "/")

    return check


def test_clean_files_pass_and_old_or_foreign_ones_are_not_checked(check):
    status, report = check(
        {
            f"{MODULES}/b.js": TYPED
            + "export async function wait() { await document.fonts.ready; }",
            f"{MODULES}/a.js": 'import { twice } from "./b.js";\ntwice(innerWidth);',
            "tools/new.mjs": f'import {{ twice }} from "../{OLD}";\ntwice(process.pid);',
            "tests/untyped.js": UNTYPED,
            OLD: UNTYPED + UNDEFINED,
            ".venv/a.js": UNDEFINED,
            ".cache/a.js": UNDEFINED,
            "tests/node/node_modules/a.js": UNDEFINED,
        }
    )
    assert (status, report.strip()) == (0, "JavaScript: 4 linted, 3 type-checked, no faults")


def test_a_lint_fault_fails_in_any_kind_of_file(check):
    names = ["tests/a.js", "tests/b.jsx", "tests/.hidden/c.cjs", "tests/[d] e.mjs", "tests/dom.js"]
    status, report = check(dict.fromkeys(names, UNDEFINED))
    assert status == 1
    assert [name for name in names if name not in report] == []
    assert report.count("'nowhere' is not defined") == len(names)


def test_a_type_fault_fails(check):
    status, report = check(
        {
            f"{MODULES}/wrong.js": TYPED + "twice('1');",
            f"{MODULES}/unimported.js": "export const a = find('p');",  # Not `window.find`.
            ".github/untyped.mjs": UNTYPED,
        }
    )
    assert status == 1
    assert dict(re.findall(r"(\w+)\.m?js\(.*error (TS\d+)", report)) == {
        "wrong": "TS2345",
        "unimported": "TS2304",
        "untyped": "TS7006",
    }


def test_a_page_module_may_not_use_what_cannot_be_linked(check):
    sources = [
        'export const a = () => import("./0.js");',
        "export const a = import.meta.url;",
        "export const a = await 1;",
        "export const a = 1, b = 2;",
        "export const a = `\nexport const b = 2;`;",
        "export let a = 1; a++;",
        "export default 1;",
        'import * as all from "./0.js";\nexport const a = all;',
        'import { b } from "../dom.js";\nexport const a = b;',
    ]
    status, report = check({f"{MODULES}/{n}.js": source for n, source in enumerate(sources)})
    assert status == 1
    refused = re.findall(r"(\d)\.js\n.*no-restricted-syntax", report)
    assert refused == [str(n) for n in range(len(sources))]


def test_every_unchecked_file_exists():
    """Or a new file could take its name, and go unchecked."""
    root = check_javascript.ROOT
    assert [name for name in check_javascript.UNCHECKED if not (root / name).is_file()] == []
