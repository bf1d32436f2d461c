// The message box: Enter sends, and a draft survives a reload.
import { completeSkills } from "./complete.js";
import { scrollToEnd } from "./page.js";
import { warmWhileTyping } from "./warm.js";

// Chromium lays out a textarea slowly past this size, so a longer paste becomes a file.
const longestPaste = 64 * 1024;

const box = document.getElementById("message");
const picker = document.querySelector("#composer [type=file]");
if (box instanceof HTMLTextAreaElement && picker instanceof HTMLInputElement && box.form) setUp(box.form, box, picker);

/**
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} box
 * @param {HTMLInputElement} picker
 */
function setUp(form, box, picker) {
  const draftKey = () => `draft:${form.dataset.draft}`;
  const saveDraft = () => (box.value ? sessionStorage.setItem(draftKey(), box.value) : sessionStorage.removeItem(draftKey()));
  const showFiles = () => {
    const names = [...(picker.files ?? [])].map((file) => file.name);
    document.getElementById("attached")?.replaceChildren(names.join(", ") || "Attach");
    document.body.classList.toggle("attaching", names.length > 0);
  };
  /** @param {File[]} files */
  const attach = (files) => {
    const all = new DataTransfer();
    for (const file of [...(picker.files ?? []), ...files]) all.items.add(file);
    picker.files = all.files;
    showFiles();
  };

  box.value ||= sessionStorage.getItem(draftKey()) ?? "";
  box.addEventListener("input", saveDraft);
  picker.addEventListener("change", showFiles);
  form.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || !target.closest("#detach")) return;
    picker.value = "";
    showFiles();
    box.focus();
  });
  completeSkills(form, box);
  warmWhileTyping(form, box);
  box.addEventListener("keydown", (event) => {
    if (event.defaultPrevented) return;
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    if (box.value.trim() || picker.files?.length) form.requestSubmit();
  });
  box.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (text.length <= longestPaste) return;
    event.preventDefault();
    attach([new File([text], "pasted.txt")]);
  });
  form.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  form.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    attach([...event.dataTransfer.files]);
  });
  form.addEventListener("sent", (event) => {
    const sent = String(/** @type {CustomEvent<FormData>} */ (event).detail.get("text"));
    if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
    picker.value = "";
    saveDraft();
    showFiles();
    scrollToEnd();
  });
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.hasAttribute("data-example")) return;
    box.value += target.textContent;
    box.focus();
  });
}
