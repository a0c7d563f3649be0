"""How script.py links modules into the watcher's script."""

import json
import shutil
from graphlib import CycleError
from pathlib import Path

import pytest

from cdpchat.browser import script

from .page import HOST, WORLD, describe

TOOLS = 'import { a } from "./modules/a.js";\nconst tools = { a };'


@pytest.fixture
def assemble(tmp_path):
    """The script with these modules. Its call `a` is the export of that name in a.js."""

    def assemble(**modules):
        shutil.copytree(Path(script.__file__).parent / "js/modules", tmp_path, dirs_exist_ok=True)
        for name, source in modules.items():
            (tmp_path / f"{name}.js").write_text(source, "utf-8")
        return script.assemble(TOOLS, tmp_path)

    return assemble


async def run(page, keeper, code):
    return await page.evaluate(f"({keeper})({json.dumps(describe())}, 'key'), {code}")


async def test_modules_import_one_another(page, assemble):
    keeper = assemble(
        a='import {\n  two,\n  twice,\n} from "./b.js";\nexport const a = () => twice(two);',
        b='import { one } from "./c.js";\nexport const two = one + one;\n'
        "export function twice(n) { return 2 * n; }",
        c="export const one = 1;",
    )
    assert await run(page, keeper, "kept.make().a()") == 4


async def test_a_module_has_its_own_scope(page, assemble):
    keeper = assemble(
        a='import { b } from "./b.js";\nconst own = 1;\n'
        "export const a = () => [own, b, typeof secret, typeof ownAnswer];",
        b="const own = 2, secret = 3;\nexport const b = own;",
    )
    assert await run(page, keeper, "kept.make().a()") == [1, 2, "undefined", "undefined"]


async def test_a_module_runs_once_for_all_importers_and_turns(page, assemble):
    keeper = assemble(
        a='import { count } from "./c.js";\nimport { b } from "./b.js";\n'
        "export const a = () => [count(), b()];",
        b='import { count } from "./c.js";\nexport const b = count;',
        c="let calls = 0;\nexport const count = () => ++calls;",
    )
    assert await run(page, keeper, "[kept.make().a(), kept.make().a()]") == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    "line",
    [
        'import b from "./b.js";',
        'import * as b from "./b.js";',
        'import { b as c } from "./b.js";',
        'import { b } from "../b.js";',
        'import { b } from "library";',
        'import "./b.js";',
        "export default 1;",
        "export let b = 1;",
        "export class B {}",
        "export const { b } = {};",
        "export { a as b };",
    ],
)
def test_other_syntax_is_refused_and_quoted(assemble, line):
    with pytest.raises(ValueError, match=r"^a\.js: cannot link") as refusal:
        assemble(a=f"{line}\nexport const a = 1;")
    assert line in str(refusal.value)


def test_a_name_that_is_not_exported_is_refused(assemble):
    with pytest.raises(ValueError, match=r"a\.js does not export a"):
        assemble(a="const a = 1;")


def test_a_cycle_is_refused(assemble):
    with pytest.raises(CycleError, match=r"b\.js"):
        assemble(
            a='import { b } from "./b.js";\nexport const a = 1;',
            b='import { a } from "./a.js";\nexport const b = 1;',
        )


async def test_the_script_runs_under_the_strictest_policy(page):
    browser = page.browser
    tab = await browser.open_tab(f"https://{HOST}/strict")
    try:
        await browser.until(tab, "location.pathname === '/strict' && document.body")
        refusal = "try { document.body.innerHTML = 'x' } catch (error) { error.name }"
        assert await browser.evaluate(tab, refusal) == "TypeError"
        start = f"""
          ({script.keeper(())})({json.dumps(describe(answer=("body",), question=()))}, "key");
          globalThis.binding = () => {{}};
          ({script.START})("key", "binding", {{ marks: [] }}).matchedSelectors()"""
        assert await browser.evaluate(tab, start, WORLD) == {"composer": None, "answer": "body"}
    finally:
        await browser.close_tab(tab)
