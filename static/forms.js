// Sends forms without leaving the page. A form that is refused keeps all that was typed in it.
import { visit } from "./live.js";
import { fold, toast } from "./page.js";

/** @typedef {{location?: string, notice?: string, error?: {message: string}}} Answer */

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.hasAttribute("data-native")) return;
  event.preventDefault();
  const data = new FormData(form, event.submitter);
  if (form.getAttribute("method") === "get") void filter(form, data);
  else if (!form.hasAttribute("data-busy") && (!form.dataset.confirm || confirm(form.dataset.confirm))) void send(form, data, event.submitter);
});

/**
 * @param {HTMLFormElement} form
 * @param {FormData} data
 */
function filter(form, data) {
  const query = new URLSearchParams([...data].filter(([, value]) => value).map(([name, value]) => [name, String(value)]));
  return visit(form.getAttribute("action") + (query.size ? `?${query}` : ""));
}

/**
 * @param {HTMLFormElement} form
 * @param {FormData} data
 * @param {HTMLElement | null} button
 */
async function send(form, data, button) {
  const borrowed = document.getElementById(form.dataset.with ?? "");
  if (borrowed instanceof HTMLSelectElement) data.set(borrowed.name, borrowed.value);
  form.querySelector("[data-local]")?.remove();
  form.setAttribute("data-busy", "");
  const hideProgress = showProgress(form.dataset.progress ?? "Working");
  /** @type {Answer} */
  const answer = await fetch(form.getAttribute("action") ?? "", { method: "POST", body: data, headers: { Accept: "application/json" } })
    .then((response) => response.json())
    .catch(() => ({ error: { message: "Signoff did not answer. What you typed is still here: try again when it is back." } }));
  hideProgress();
  if (answer.error) {
    refuse(form, button?.closest("[data-refusals]") ?? form, answer.error.message);
    form.dispatchEvent(new Event("refused"));
  } else {
    if (form.hasAttribute("data-reset")) form.reset();
    fold(form.closest("details.drawer, details.menu"));
    form.dispatchEvent(new CustomEvent("sent", { bubbles: true, detail: data }));
    if (answer.notice) toast(answer.notice);
    if (answer.location) await visit(answer.location);
    form.dispatchEvent(new Event("shown"));
  }
  form.removeAttribute("data-busy");
}

/**
 * Says what is being done, once that has taken long enough to notice.
 * @param {string} doing
 * @returns {() => void} to call when it is done
 */
function showProgress(doing) {
  const note = Object.assign(document.createElement("div"), { className: "toast busy", textContent: `${doing}…` });
  const later = setTimeout(() => document.getElementById("toasts")?.append(note), 500);
  return () => {
    clearTimeout(later);
    note.remove();
  };
}

/**
 * Shows the reason in a form that has room for it, and else beside the page.
 * @param {HTMLFormElement} form
 * @param {Element} place the form, or the part of it whose button was pressed
 * @param {string} message
 */
function refuse(form, place, message) {
  if (form.hasAttribute("data-auto") && form.querySelector("[type=file]")) form.reset();
  if (!form.isConnected || !place.matches(".stack, .composer")) return void toast(message, { bad: true });
  const reason = place.appendChild(document.createElement("p"));
  Object.assign(reason, { className: "callout bad", role: "alert", textContent: message.charAt(0).toUpperCase() + message.slice(1) });
  reason.setAttribute("data-local", "");
}

let typing = 0;
document.addEventListener("input", ({ target }) => {
  const form = target instanceof Element ? target.closest("form[data-filter]") : null;
  if (!(form instanceof HTMLFormElement)) return;
  clearTimeout(typing);
  typing = setTimeout(() => form.requestSubmit(), 120);
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.form?.hasAttribute("data-auto")) target.form.requestSubmit();
  if (target instanceof HTMLSelectElement && target.hasAttribute("data-param")) {
    const url = new URL(location.href);
    url.searchParams.set(target.name, target.value);
    void visit(url.href);
  }
});
