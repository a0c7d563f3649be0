// What the bare pages share. `options` come from the test.
const $ = (selector) => document.querySelector(selector);
const add = (parent, html) => (parent.insertAdjacentHTML("beforeend", html), parent.lastElementChild);
const post = (path, body) => fetch(path, { method: "POST", body: JSON.stringify(body) });
const closeMenus = () => document.querySelectorAll('[role="menu"]').forEach((menu) => menu.remove());
const state = { model: null, mode: null, files: [] };
addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());

function menu(opener, html, choose) {
  opener.onclick = () => {
    if ($('[role="menu"]')) return closeMenus();
    const shown = add(document.body, `<div role="menu">${html()}</div>`);
    shown.onclick = ({ target }) => choose(target.closest("[role]")) === false || closeMenus();
  };
}

const radios = (names, chosen, more = "") =>
  names.map((n) => `<div role="menuitemradio" aria-checked="${n === chosen}" ${more}>${n}</div>`).join("");

function takeFiles(input, path, show) {
  input.onchange = async () => {
    const [file] = input.files;
    const done = show(file.name);
    await fetch(path, { method: "POST", body: file });
    state.files.push(file.name);
    await done?.();
  };
}

/** `turn` adds the question and gives a function that draws the answer. */
async function ask(editor, path, body, turn) {
  const prompt = editor.innerText.trim();
  editor.replaceChildren();
  const finish = turn(prompt);
  await post("/record", { prompt, ...state });
  await (await fetch(path, { method: "POST", body: body(prompt) })).text();
  finish();
}
