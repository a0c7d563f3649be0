// Whether the page keeps writing its answer. See drawing.py for why that matters.

const PAUSE_MS = 150;

let written = { length: 0, at: -Infinity, steadily: false };

function isWriting(parts) {
  const length = parts.reduce((sum, part) => sum + textIn(part).length, 0);
  const pause = performance.now() - written.at;
  if (length === written.length) return written.steadily && pause < PAUSE_MS;
  written = { length, at: performance.now(), steadily: pause < 2 * PAUSE_MS };
  return written.steadily;
}

/** Resolves once a whole frame has passed, or after `ms`. */
function drawn(ms) {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(resolve));
    setTimeout(resolve, ms);
  });
}
