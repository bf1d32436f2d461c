// Every page works without this script. With it, pages are live and forms do not reload.
import "./composer.js";
import "./editor.js";
import "./forms.js";
import "./keys.js";
import "./news.js";
import { connect, visit } from "./live.js";
import { localiseTimes, scrollToEnd, showTitle, toast } from "./page.js";

localiseTimes(document);
showTitle();
scrollToEnd();
showCurrentThread();
if (document.body.hasAttribute("data-live")) connect();

document.addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof Element)) return;
  // The second click of a double click would land on whichever card moved under it.
  if (event.detail > 1 && target.closest("form[action^='/approvals'] button")) event.preventDefault();

  const link = target.closest("a[data-soft]");
  if (link instanceof HTMLAnchorElement && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    void visit(link.href);
  }
  const copier = target.closest("[data-copy]");
  if (copier instanceof HTMLElement) void copy(copier);
  if (target.closest("[data-check-all]")) checkAll();
  // A drawer can open below the edge of the window.
  const drawer = target.closest(".drawer:not([open]) > summary")?.nextElementSibling;
  if (drawer) requestAnimationFrame(() => drawer.scrollIntoView({ block: "nearest" }));
  closeMenusOutside(target);
});

// An open menu would cover the control that Tab moves on to.
document.addEventListener("keyup", ({ key, target }) => {
  if (key === "Tab" && target instanceof Element) closeMenusOutside(target);
});

/** @param {Element} target */
function closeMenusOutside(target) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.removeAttribute("open");
  }
}

// scrollIntoView would also move the place that Tab starts from.
function showCurrentThread() {
  const list = document.getElementById("thread-list");
  const current = list?.querySelector("[aria-current=true]");
  if (list && current instanceof HTMLElement) list.scrollTop = current.offsetTop - list.clientHeight / 2;
}

/** @param {HTMLElement} button */
async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy || (button.closest(".code")?.querySelector("code")?.textContent ?? ""));
  } catch {
    return void toast("The browser did not allow copying. Select the text instead.", { bad: true });
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function checkAll() {
  const boxes = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("input[form=bulk]")]);
  const checked = !boxes.every((box) => box.checked);
  for (const box of boxes) box.checked = checked;
}
