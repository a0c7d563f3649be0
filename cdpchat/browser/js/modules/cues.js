// What controls and status lines say on sites whose file does not name them. They are applied to
// the page's own labels, never to a prompt or an answer.

import { textIn } from "./tree.js";

/** @param {string[]} phrases */
const anyOf = (...phrases) => new RegExp(phrases.join("|"), "iu");

/** @param {string[]} phrases */
const justOneOf = (...phrases) =>
  new RegExp(`^[^\\p{L}]*(?:${phrases.join("|")})[^\\p{L}]*$`, "iu");

export const STOP = anyOf(
  "(?<!\\p{L})(?:stop|cancel|abort|halt|interr[ou]|parar|deten|arrêt|abbrech|anhalt|ferma)",
  "останов|停止|中止|중지|إيقاف",
);
export const NOT_THE_ANSWERS_STOP = anyOf("dictat|record|speak|speech|aloud|audio|voice|upload");

export const CONTINUE = justOneOf(
  "(?:continue|resume|keep)(?: (?:the )?(?:generating|generation|writing|going|response|answer|reply))?",
  "continua[r]?(?: (?:a )?(?:gerando|gerar|generando|generare))?|continuer(?: à générer)?",
  "weiter(?: generieren)?|(?:generierung )?fortsetzen|fortfahren",
  "продолжить|继续(?:生成)?|繼續(?:生成)?|(?:生成を)?続ける|続行|계속(?: 생성하기)?|متابعة",
);

export const NEW_CHAT = justOneOf(
  "(?:start (?:a )?)?new[ _-]?(?:chat|conversation|thread)",
  "nov[oa] (?:chat|conversa)|nuev[oa] (?:chat|conversación)|nuova (?:chat|conversazione)",
  "nouvelle (?:discussion|conversation)|nouveau chat|neuer chat|neue unterhaltung",
  "новый чат|(?:开启)?新建?(?:对话|對話|聊天)|新しいチャット|새 채팅|محادثة جديدة",
);

export const BROKE_OFF = anyOf(
  "^(?:stopped|interrupted|cancell?ed)(?: by (?:you|(?:the )?user))?\\.?$|you stopped",
  "(?:response|generation|answer|reply|message) (?:was |has been )?(?:stopped|interrupted|cancell?ed|cut)",
  "^(?:oops\\W+|sorry\\W+)?(?:something went wrong|an error (?:has )?occurred|network error|connection lost)",
  "(?:resposta|respuesta|réponse) interr|antwort (?:wurde )?(?:angehalten|abgebrochen)",
  "^已(?:停止|中断)|停止しました",
);

export const FAILURE = anyOf(
  "went wrong|erro|fehler|erreur|ошибк|错误|出错|エラー|오류|خطأ|errado|salió mal|schiefgelaufen",
  "unavailable|maintenance|bad gateway|timed? ?out|crash|at capacity|overloaded|failed",
  "try again|retry|reload|tentar|reintentar|réessayer|erneut|重试|再試行",
);

export const NOT_THE_ANSWERS_FAILURE = anyOf(
  "title|renam|suggest|follow-?up|copy|clipboard|audio|speech|voice|sync|sav(?:e|ing)|histor|setting",
  "(?:may|can|might) (?:contain|make|have|include)",
);

export const THINKING = anyOf(
  "thinking|thought|reason(?:ing|ed)|pens(?:ou|ando|ó|amento)|racioc|réfl[eé]|nachgedacht|思考|생각",
);

export const APPROVAL = justOneOf(
  "(?:always )?(?:allow|approve|authori[sz]e|confirm)(?: once| always)?",
  "permitir|aprovar|aprobar|autoriser|zulassen|erlauben|允许|許可(?:する)?",
);

export const PREFERENCE = anyOf("prefer|prefi[er]|préf[eè]r|bevorzug|is better|更喜欢");

/**
 * What a control is called, for people and for screen readers.
 * @param {Element} control
 */
export function namesOf(control) {
  const names = [textIn(control), control.ariaLabel, control.getAttribute("title")];
  return names.map((name) => name?.replace(/\s+/g, " ").trim() ?? "").filter(Boolean);
}
