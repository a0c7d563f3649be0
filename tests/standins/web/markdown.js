import katex from "katex";
import "katex/dist/katex.min.css";
import MarkdownIt from "markdown-it";
import { escape } from "./dom.js";

// Returns (text, sources) => HTML. The site supplies its own markup:
//   code(language, escapedLines), and cite(match, sources) for each match of the sticky `citation`.
export function markdownRenderer({ code, citation, cite }) {
  const markdown = new MarkdownIt();
  const inline = (name, pattern, draw) =>
    markdown.inline.ruler.before("escape", name, (state, silent) => {
      pattern.lastIndex = state.pos;
      const match = pattern.exec(state.src);
      const html = match && draw(match, state.env.sources);
      if (html === null) return false;
      if (!silent) state.push("html_inline", "", 0).content = html;
      state.pos += match[0].length;
      return true;
    });
  const formula = (displayMode) => (match) =>
    katex.renderToString(match[1].trim(), { displayMode, throwOnError: false });

  inline("formula", /\\\((.+?)\\\)/sy, formula(false));
  inline("display_formula", /\\\[(.+?)\\\]/sy, formula(true));
  inline("citation", citation, cite);
  markdown.renderer.rules.fence = (tokens, index) => {
    const { info, content } = tokens[index];
    return code(escape(info.trim()), content.replace(/\n$/, "").split("\n").map(escape));
  };
  return (text, sources = []) => markdown.render(text, { sources });
}
