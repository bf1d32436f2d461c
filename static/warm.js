// Has a local model read the agent's prompt while the person is still typing.

// Someone else may have used the model since, so a message that takes long asks again.
const fresh = 30_000;

/**
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} box
 */
export function warmWhileTyping(form, box) {
  let asked = { body: "", at: 0 };
  const warm = () => {
    if (!box.value) return;
    const body = new URLSearchParams();
    for (const [name, value] of new FormData(form)) if (name !== "text" && typeof value === "string") body.append(name, value);
    if (String(body) === asked.body && Date.now() - asked.at < fresh) return;
    asked = { body: String(body), at: Date.now() };
    // It only saves time, so a failure is left for Send to report.
    fetch("/chat/warm", { method: "POST", body, headers: { Accept: "application/json" } }).catch(() => undefined);
  };
  box.addEventListener("input", warm);
  form.addEventListener("change", warm);
  form.addEventListener("sent", () => (asked = { body: "", at: 0 }));
}
