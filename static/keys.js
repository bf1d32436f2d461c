// The dashboard's keyboard shortcuts. Each presses a control of the focused card.
import { cards, fold } from "./page.js";

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.altKey) return;
  const card = /** @type {HTMLElement | null} */ (target.closest("[data-card]"));
  if (key === "Escape") fold(target.closest("details.drawer[open], details.menu[open]"));
  if (target.matches("textarea, select, input:not([type=checkbox])") || !/^[a-z]$/.test(key)) return;
  if (key === "j" || key === "k") {
    const all = cards();
    all[card ? all.indexOf(card) + (key === "j" ? 1 : -1) : 0]?.focus();
    return;
  }
  const control = card?.querySelector(`[data-key=${key}]`);
  // A key that is held down must not decide the cards that follow.
  if (!(control instanceof HTMLElement) || event.repeat) return;
  event.preventDefault();
  control.click();
  /** @type {HTMLElement | null | undefined} */ (control.closest("details[open], form.stack")?.querySelector("input:not([type=hidden]), textarea, select"))?.focus();
});
