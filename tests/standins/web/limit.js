// A usage-limit dialog that covers the whole page.
import { element } from "./dom.js";
import { t } from "./labels.js";

export function showLimitDialog(resetTime) {
  document.body.append(
    element(`<div class="backdrop"><div role="dialog" aria-modal="true">
      <h2>${t("You have reached your usage limit.")}</h2>
      <p>${t("It resets at")} ${resetTime}.</p>
      <button type="button">${t("Close")}</button></div></div>`),
  );
}
