// Completes /name in the message box: arrows choose, Enter or Tab takes, Escape closes.

/** @typedef {{name: string, description: string, argument_hint: string}} Skill */

/**
 * Call it before adding other key handlers, which should pass over a prevented event.
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} box
 */
export function completeSkills(form, box) {
  const list = Object.assign(document.createElement("ul"), { id: "skill-options", className: "completions", role: "listbox", ariaLabel: "Skills" });
  list.setAttribute("data-local", "");
  /** @type {Skill[]} */
  let offered = [];
  let chosen = 0;
  let asked = 0;

  /** The name being typed, while the caret is in the message's first word. */
  const typed = () => /^\/([^\s/]*)$/.exec(box.value.slice(0, box.selectionStart))?.[1];

  const close = () => {
    asked++;
    offered = [];
    list.remove();
    for (const name of ["aria-autocomplete", "aria-controls", "aria-activedescendant"]) box.removeAttribute(name);
  };
  /** @param {number} index */
  const choose = (index) => {
    chosen = (index + offered.length) % offered.length;
    [...list.children].forEach((option, i) => (option.ariaSelected = String(i === chosen)));
    box.setAttribute("aria-activedescendant", `skill-option-${chosen}`);
  };
  /** @param {Skill} skill */
  const take = (skill) => {
    box.setRangeText(`/${skill.name} `, 0, /^\S* ?/.exec(box.value)?.[0].length ?? 0, "end");
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  /**
   * @param {Skill} skill
   * @param {number} index
   */
  const option = (skill, index) => {
    const item = Object.assign(document.createElement("li"), { id: `skill-option-${index}`, role: "option", onclick: () => take(skill) });
    item.append(
      Object.assign(document.createElement("strong"), { textContent: `/${skill.name}` }),
      Object.assign(document.createElement("span"), { textContent: `${skill.argument_hint} ${skill.description}`.trim() }),
    );
    return item;
  };

  box.addEventListener("input", async () => {
    const q = typed();
    if (q === undefined) return close();
    const mine = ++asked;
    const query = new URLSearchParams({ q, agent: String(new FormData(form).get("agent") ?? "") });
    /** @type {{items?: Skill[]}} */
    const answer = await fetch(`/api/v1/skills/complete?${query}`).then((response) => response.json()).catch(() => ({}));
    if (mine !== asked) return;
    if (!answer.items?.length) return close();
    offered = answer.items;
    list.replaceChildren(...offered.map(option));
    box.before(list);
    box.setAttribute("aria-autocomplete", "list");
    box.setAttribute("aria-controls", list.id);
    choose(0);
  });
  box.addEventListener("keydown", (event) => {
    const skill = offered[chosen];
    if (!skill || event.isComposing || event.shiftKey) return;
    // A name typed in full is sent, and so is one that the list has not caught up with.
    const name = skill.name.toLowerCase();
    const word = typed()?.toLowerCase();
    if (word === undefined || (event.key === "Enter" && (name === word || !name.includes(word)))) return close();
    if (event.key === "ArrowDown" || event.key === "ArrowUp") choose(chosen + (event.key === "ArrowDown" ? 1 : -1));
    else if (event.key === "Enter" || event.key === "Tab") take(skill);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  box.addEventListener("blur", close);
  form.addEventListener("submit", close);
}
