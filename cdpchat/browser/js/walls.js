// Sign-in walls, human checks, limits and errors, told by the page's structure, address and title.

const CHALLENGE_TITLES = ["just a moment", "attention required", "checking your browser"];
const CHALLENGES = [
  "#challenge-form, #challenge-running, #cf-turnstile, .cf-turnstile",
  'iframe[src*="challenges.cloudflare.com"], iframe[src*="hcaptcha.com"]',
  'iframe[src*="recaptcha"]:not([src*="size=invisible"])',
];
const SIGN_IN_PATH = /(^|\/)(log-?in|sign[-_]?in|oauth2?)(\/|$)/i;
const SIGN_IN_FIELDS = 'input[type="password"], input[autocomplete~="username"]';
const SIGN_IN_DIALOG = `:is(${DIALOG}) :is(${SIGN_IN_FIELDS}, input[type="email"])`;
const NOTICE_CHARS = 300;

/** Notices that were already showing before the send, and so are not about this turn. */
let staleNotices = new WeakMap();

const showing = (element) => visible(element) && element.getBoundingClientRect().height > 1;
const outsideMessages = (element) => showing(element) && !inMessage(element);
const recent = (element) => visible(element) && staleNotices.get(element) !== textIn(element);
const bareHost = (host) => host.replace(/^www\./, "");

function noticeText(element) {
  const time = element?.querySelector("time[datetime]")?.dateTime;
  const text = element ? shownText(element).replace(/\s+/g, " ").trim().slice(0, NOTICE_CHARS) : "";
  return (time ? `${text} (${time})` : text).toWellFormed();
}

function rememberNotices() {
  staleNotices = new WeakMap();
  for (const selector of [...CHALLENGES, ...site.page.error, ...site.page.notice]) {
    for (const element of find([selector], visible)) staleNotices.set(element, textIn(element));
  }
}

/** After a send, `ofThisTurn` tells which of the page's errors count. */
function findWall(composerState, hasHistory, ofThisTurn) {
  const afterSend = Boolean(ofThisTurn);
  const wall = (kind, element) => ({ kind, notice: noticeText(element) });
  const declared = { sign_in: "sign-in", challenge: "challenge", limit: "limit" };
  for (const [key, kind] of Object.entries(declared)) {
    const [element] = find(site.walls[key], outsideMessages);
    if (element) return wall(kind, element);
  }
  // A healthy page may carry a passed check, or a title that its user wrote.
  const appHidden = composerState === "covered" || (composerState === "missing" && !hasHistory);
  const title = document.title.toLowerCase();
  const titles = [...CHALLENGE_TITLES, ...site.walls.titles];
  const challenged =
    location.pathname.startsWith("/cdn-cgi/challenge") ||
    (appHidden && titles.some((words) => title.includes(words.toLowerCase()))) ||
    ((appHidden || afterSend) && find(CHALLENGES, (e) => outsideMessages(e) && recent(e)).length);
  if (challenged) return wall("challenge");
  const signIn =
    site.walls.paths.some((path) => location.pathname.startsWith(path)) ||
    (appHidden && (SIGN_IN_PATH.test(location.pathname) || find([SIGN_IN_FIELDS], showing).length)) ||
    ((appHidden || afterSend) && find([SIGN_IN_DIALOG], outsideMessages).length);
  if (signIn) return wall("sign-in");
  if (bareHost(location.host) !== bareHost(new URL(site.url).host)) return wall("elsewhere");
  const counts = (element) => visible(element) && element.hasChildNodes() && ofThisTurn(element);
  const [error] = afterSend ? find(site.page.error, counts) : [];
  return error ? wall("error", error) : null;
}
