// Applies the server's HTML to the page, and keeps what depends on it in step.
import { showElapsed } from "./elapsed.js";
import { morph } from "./morph.js";
import { watchReplies } from "./spoken.js";

/** @type {Intl.DateTimeFormatOptions} */
const dayAndTime = { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" };
const thisYear = new Intl.DateTimeFormat(undefined, dayAndTime);
const otherYear = new Intl.DateTimeFormat(undefined, { ...dayAndTime, year: "numeric" });

/**
 * @template {ParentNode} T
 * @param {T} root
 */
export function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    time.textContent = (at.getFullYear() === new Date().getFullYear() ? thisYear : otherYear).format(at);
    time.title = at.toLocaleString();
  }
  showElapsed(root);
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
  if (!document.getElementById("welcome")) scroll?.scrollTo(0, scroll.scrollHeight);
}

/**
 * Makes a change. A chat that was at its end stays there, and the focus is not lost.
 * @param {() => void} change
 */
export function keepingPlace(change) {
  const scroll = document.getElementById("scroll");
  const filling = Boolean(document.activeElement?.closest("#scroll form.stack"));
  const atEnd = scroll && !filling && scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < 40;
  const passFocus = holdFocus();
  const sayWhatEnded = watchReplies();
  change();
  if (atEnd) scrollToEnd();
  passFocus();
  sayWhatEnded();
  showTitle();
}

/** @returns {() => void} which passes the focus on, if its control has gone: to the next card, its step, or the message box */
function holdFocus() {
  const active = document.activeElement;
  const position = cards().findIndex((card) => card.contains(active));
  const step = active?.closest(".step");
  // On a touch screen the message box would bring up the keyboard.
  const toMessage = active?.closest(".response, #composer") && !matchMedia("(pointer: coarse)").matches;
  return () => {
    if (!active || active.checkVisibility() || ![active, document.body].includes(document.activeElement ?? active)) return;
    const card = position < 0 ? undefined : (cards()[position] ?? cards().at(-1));
    const line = /** @type {HTMLElement | null} */ (step?.isConnected ? step.querySelector(".step-line") : null);
    (card ?? line ?? document.getElementById(toMessage ? "message" : "main"))?.focus({ preventScroll: !card });
  };
}

/**
 * Closes a drawer or a menu. A focus inside it passes to its button, since it would else be lost.
 * @param {Element | null} details
 */
export function fold(details) {
  if (details?.contains(document.activeElement)) details.querySelector("summary")?.focus({ preventScroll: true });
  details?.removeAttribute("open");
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
  for (const earlier of document.querySelectorAll(".toast > p")) {
    if (earlier.textContent === words.textContent) earlier.parentElement?.remove();
  }
  const close = element.appendChild(document.createElement("button"));
  Object.assign(close, { className: "quiet", textContent: "Dismiss", onclick: () => element.remove() });
  document.getElementById("toasts")?.append(element);
  if (!stay) setTimeout(() => element.remove(), 5000);
  return element;
}
