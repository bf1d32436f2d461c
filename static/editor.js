// The YAML editor: checks the text as it is typed, and guards what is not yet saved.
import { patch } from "./page.js";

const form = document.getElementById("editor");
const text = document.getElementById("yaml");
if (form instanceof HTMLFormElement && text instanceof HTMLTextAreaElement) edit(form, text);

/**
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} text
 */
function edit(form, text) {
  let saved = text.defaultValue;
  let typing = 0;
  let checks = 0;
  const alignGutter = () => document.getElementById("gutter")?.scrollTo(0, text.scrollTop);

  async function check() {
    const mine = ++checks;
    const response = await fetch(`${form.getAttribute("action")}/check`, { method: "POST", body: new FormData(form) }).catch(() => undefined);
    const html = response?.ok ? await response.text() : "";
    if (mine !== checks) return;
    patch(html);
    alignGutter();
  }

  form.addEventListener("input", ({ target }) => {
    if (!(target instanceof Element) || !target.matches("#yaml, [name=name]")) return;
    form.querySelector("[data-local]")?.remove();
    clearTimeout(typing);
    typing = setTimeout(check, 200);
  });
  // A save may be refused for a change made meanwhile, which the check then shows.
  form.addEventListener("refused", check);
  form.addEventListener("sent", (event) => {
    const sent = /** @type {CustomEvent<FormData>} */ (event).detail;
    if (sent.get("do") !== "test") saved = String(sent.get("text")).replaceAll("\r\n", "\n");
  });
  form.addEventListener("shown", () => document.getElementById("run")?.scrollIntoView());
  document.querySelector("form[action$='/delete']")?.addEventListener("sent", () => (saved = text.value));
  window.addEventListener("beforeunload", (event) => text.value !== saved && event.preventDefault());
  text.addEventListener("scroll", alignGutter);

  form.addEventListener("click", (event) => {
    const link = event.target;
    if (!(link instanceof HTMLElement) || !link.dataset.line) return;
    event.preventDefault();
    selectLine(text, Number(link.dataset.line));
  });
  form.addEventListener("keydown", (event) => {
    // Enter in a test value would otherwise press the form's first button, which saves.
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement) || !event.target.closest("#test-form")) return;
    event.preventDefault();
    form.requestSubmit(/** @type {HTMLButtonElement} */ (form.querySelector("[value=test]")));
  });
}

/**
 * @param {HTMLTextAreaElement} text
 * @param {number} number counted from 1
 */
function selectLine(text, number) {
  const lines = text.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  text.focus();
  text.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  text.scrollTop = (number - 4) * parseFloat(getComputedStyle(text).lineHeight);
}
