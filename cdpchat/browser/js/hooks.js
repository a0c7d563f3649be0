// Selectors for an element, scored by how likely each is to outlast a release and a change of language.

const TEST_ID = /^data-(test-?id|test|qa|cy)$/;
const WORD = /^[A-Za-z][\w-]{0,39}$/;
const GENERATED = /\d{2}|\d[a-z]+\d|^(svelte|css|sc|jsx|radix|headlessui|ng)-|emotion|^_|^data-v-/i;
const UTILITY = new RegExp(
  "[^\\w-]|\\d|^(flex|grid|block|inline|hidden|relative|absolute|fixed|sticky|group|peer|row|col|border|rounded|" +
    "shadow|truncate|grow|shrink|transition|[pm][xytblrse]?|[wh]|min|max|gap|space|text|font|bg|items|justify|self|" +
    "overflow|whitespace|break|leading|cursor|select|outline|ring|animate)(-|$)",
);
const FLEETING = /(^|[-_="])(active|open|closed|hover|focus(ed)?|selected|last|latest|first|visible|empty|dark|light|undefined|null)\b/i;
const MEANINGS = {
  composer: /chat|prompt|compos|message/i,
  question: /user|human|question|query|sent/i,
  answer: /assistant|bot\b|\bai\b|answer|response|reply|received|markdown|prose/i,
  send: /send|submit/i,
  stop: /stop|cancel|abort/i,
  busy: /stream|generating|loading|busy|running|typing|pending|progress|spinner/i,
  done: /copy|action|feedback|complete/i,
};
const MAX_ANCESTORS = 10;

const byScore = (hooks) => hooks.sort((a, b) => b.score - a.score);
const attributeHook = (name, value) => `[${CSS.escape(name)}=${JSON.stringify(value)}]`;

function* rawHooks(element) {
  const tag = element.localName;
  yield [CSS.escape(tag), tag.includes("-") ? 7 : /^(div|span)$/.test(tag) ? 0 : 3];
  for (const name of element.classList) {
    yield [`.${CSS.escape(name)}`, UTILITY.test(name) || GENERATED.test(name) ? 1 : 5];
  }
  for (const { name, value } of element.attributes) {
    const plain = WORD.test(value) && !GENERATED.test(value);
    if (name === "id" && plain) yield [`#${value}`, 8];
    else if (TEST_ID.test(name) && plain) yield [attributeHook(name, value), 9];
    else if (name.startsWith("data-") && !GENERATED.test(name)) {
      if (plain) yield [attributeHook(name, value), 6];
      yield [`[${CSS.escape(name)}]`, TEST_ID.test(name) ? 0 : 4.5];
    } else if (/^(role|name|type|contenteditable|aria-busy|fonticon)$/.test(name) && plain) {
      yield [attributeHook(name, value), 4];
    } else if (/^(aria-label|title|placeholder|alt)$/.test(name) && /^[^\p{C}]{1,60}$/u.test(value)) {
      yield [attributeHook(name, value), -1];
    } else if (tag === "path" && name === "d") {
      yield [`path[d^=${JSON.stringify(value.slice(0, 24).split(/[\n\t]/)[0])}]`, 3.5];
    } else if (tag === "use" && /href$/.test(name) && value.includes("#")) {
      yield [`use[*|href$=${JSON.stringify(value.slice(value.indexOf("#")))}]`, 5];
    }
  }
}

function hooksOf(element, role) {
  const adjusted = (css, score) => (FLEETING.test(css) ? 0.5 : score + (MEANINGS[role].test(css) ? 2.5 : 0));
  return byScore([...rawHooks(element)].map(([css, score]) => ({ css, score: adjusted(css, score) })));
}

/** A selector is about as stable as its weaker part. */
const joined = (a, b, css) => ({
  css,
  score: 0.7 * Math.min(a.score, b.score) + 0.3 * Math.max(a.score, b.score) - 1,
});

const startsWithTag = ({ css }) => /^[a-z]/i.test(css);

/** Its hooks, alone and in pairs, and with any of `extras`. */
function compoundsOf(element, role, extras = []) {
  const hooks = hooksOf(element, role).slice(0, 10);
  const pairs = hooks.flatMap((a, index) =>
    [...hooks.slice(index + 1), ...extras]
      .filter((b) => !(startsWithTag(a) && startsWithTag(b)))
      .map((b) => joined(a, b, startsWithTag(b) ? b.css + a.css : a.css + b.css)),
  );
  return byScore([...hooks, ...pairs]);
}

const wrapped = (how, elements, role, penalty) =>
  byScore(elements.flatMap((element) => hooksOf(element, role).slice(0, 4)))
    .slice(0, 12)
    .map(({ css, score }) => ({ css: `:${how}(${css})`, score: score - penalty }));

function ancestorsOf(element) {
  const found = [];
  while ((element = element.parentElement)?.parentElement) found.push(element);
  return found;
}

/** Every selector worth trying, best first. `extras(holder)` may tell a holder from its like. */
function selectorsFor(element, role, extras = () => []) {
  const own = compoundsOf(element, role, extras(element));
  const nested = ancestorsOf(element)
    .slice(0, MAX_ANCESTORS)
    .flatMap((ancestor) => compoundsOf(ancestor, role, extras(ancestor)).slice(0, 60))
    .flatMap((outer) => own.slice(0, 3).map((inner) => joined(outer, inner, `${outer.css} ${inner.css}`)));
  return byScore([...own, ...nested]);
}

const iconHooks = (button, role) => wrapped("has", ownTreeIn(button).slice(0, 12), role, 0);

/** Whether the markup of a control, or of its icon, says what it is for. */
const isCalled = (button, role) =>
  [button, ...button.querySelectorAll("*")].some((element) =>
    [...rawHooks(element)].some(([css]) => MEANINGS[role].test(css)),
  ) || MEANINGS[role].test(button.textContent.slice(0, 30));
