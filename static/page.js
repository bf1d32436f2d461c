// Applies the server's HTML to the page, and keeps what depends on it in step.
import { morph } from "./morph.js";

const timeFormat = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

/**
 * @template {ParentNode} T
 * @param {T} root
 */
export function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    time.textContent = timeFormat.format(at);
    time.title = at.toLocaleString();
  }
  return root;
}

/** @param {string} html from the server, which has escaped all text in it */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return localiseTimes(template.content);
}

/** @param {string} html elements that replace those with the same ids */
export function patch(html) {
  for (const next of [...parse(html).children]) {
    const old = document.getElementById(next.id);
    if (old) morph(old, next);
  }
}

/** @param {string} title */
export function showTitle(title = document.title) {
  const waiting = document.getElementById("waiting-count")?.textContent ?? "0";
  document.title = (waiting !== "0" ? `(${waiting}) ` : "") + title.replace(/^\(\d+\+?\) /, "");
}

export function scrollToEnd() {
  const scroll = document.getElementById("scroll");
  scroll?.scrollTo(0, scroll.scrollHeight);
}

/**
 * Makes a change. A chat that was at its end stays there, and the focus passes
 * from a card that has gone to the one in its place.
 * @param {() => void} change
 */
export function keepingPlace(change) {
  const scroll = document.getElementById("scroll");
  const active = document.activeElement;
  const filling = Boolean(active?.closest("#scroll details[open] form"));
  const atEnd = scroll && !filling && scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < 40;
  const card = active?.closest("[data-card]");
  const position = card ? cards().indexOf(/** @type {HTMLElement} */ (card)) : -1;
  const step = active?.closest(".step");
  change();
  if (atEnd) scrollToEnd();
  if (document.activeElement === document.body) {
    if (card) (cards()[position] ?? cards().at(-1))?.focus();
    else if (step) step.querySelector("summary")?.focus({ preventScroll: true });
  }
  showTitle();
}

export function cards() {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-card]")]);
}

/**
 * @param {string} text
 * @param {{bad?: boolean, stay?: boolean}} options
 */
export function toast(text, { bad = false, stay = bad || text.includes("\n") } = {}) {
  const element = document.createElement("div");
  element.className = bad ? "toast bad" : "toast";
  const words = element.appendChild(document.createElement("p"));
  words.textContent = text.charAt(0).toUpperCase() + text.slice(1);
  const close = element.appendChild(document.createElement("button"));
  Object.assign(close, { className: "quiet", textContent: "Dismiss", onclick: () => element.remove() });
  document.getElementById("toasts")?.append(element);
  if (!stay) setTimeout(() => element.remove(), 5000);
  return element;
}
