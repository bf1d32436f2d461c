// Changes a part of the page to match new HTML, and touches only what differs, so
// that focus, scroll, selection and half-typed values stay as they are.

/**
 * @param {Element} old
 * @param {Element} next
 */
export function morph(old, next) {
  if (old.hasAttribute("data-keep") || old.isEqualNode(next)) return;
  const restore = holdValue(old);
  copyAttributes(old, next);
  morphChildren(old, next);
  restore();
}

/**
 * A control shows the server's new value, unless a person is changing it.
 * @param {Element} element
 * @returns {() => void}
 */
function holdValue(element) {
  if (element instanceof HTMLSelectElement) {
    const { value } = element;
    const chosen = element.selectedOptions[0];
    const picked = chosen && !chosen.defaultSelected && (element.selectedIndex > 0 || element.querySelector("[selected]"));
    return () => {
      if (picked && [...element.options].some((option) => option.value === value)) element.value = value;
    };
  }
  if (!(element instanceof HTMLInputElement) || element.type === "file") return () => {};
  const { defaultValue, defaultChecked } = element;
  const typing = element === document.activeElement && element.value !== defaultValue;
  return () => {
    if (element.defaultValue !== defaultValue && !typing) element.value = element.defaultValue;
    if (element.defaultChecked !== defaultChecked) element.checked = element.defaultChecked;
  };
}

/**
 * @param {Element} old
 * @param {Element} next
 */
function copyAttributes(old, next) {
  // Whether something is unfolded is the person's choice.
  const theirs = (/** @type {string} */ name) => name === "open" || name === "data-busy";
  for (const { name } of [...old.attributes]) {
    if (!next.hasAttribute(name) && !theirs(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value && !theirs(name)) old.setAttribute(name, value);
  }
}

/**
 * What makes two nodes the same one. A form is never reused for another target.
 * @param {Node} node
 */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return [node.nodeName, ...["id", "action", "name", "type"].map((name) => node.getAttribute(name))].join(" ");
}

/**
 * @param {Element} old
 * @param {Element} next
 */
function morphChildren(old, next) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const child of [...old.childNodes].reverse()) {
    const key = identity(child);
    spare.set(key, spare.get(key) ?? []);
    spare.get(key)?.push(child);
  }
  const pairs = [...next.childNodes].map((wanted) => ({ wanted, kept: spare.get(identity(wanted))?.pop() }));
  // Removing first leaves the kept nodes in place; moving one would cost it its focus.
  for (const unused of [...spare.values()].flat()) {
    if (!(unused instanceof Element && unused.hasAttribute("data-local"))) unused.remove();
  }
  let at = old.firstChild;
  for (const { wanted, kept } of pairs) {
    if (kept && kept === at) at = at.nextSibling;
    else old.insertBefore(kept ?? wanted, at);
    if (kept instanceof Element && wanted instanceof Element) morph(kept, wanted);
    else if (kept && kept.nodeValue !== wanted.nodeValue) kept.nodeValue = wanted.nodeValue;
  }
}
