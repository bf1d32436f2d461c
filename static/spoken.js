// Tells a screen reader once when a reply is complete or needs a decision. The words as they stream are in no live region.

const longestSpoken = 400;

/** @returns {() => void} to call once the page has changed */
export function watchReplies() {
  const latest = () => /** @type {HTMLElement | null} */ (document.querySelector(".turn:last-of-type .response:last-child"));
  const describe = () => `${latest()?.id} ${latest()?.dataset.status} ${latest()?.querySelector(".card-body:has(.decisions)")?.id}`;
  const before = describe();
  return () => {
    const response = latest();
    const words = response && describe() !== before ? outcomeOf(response) : "";
    if (words) document.getElementById("spoken")?.replaceChildren(words);
  };
}

/**
 * A failure is left out, since it has an alert of its own.
 * @param {HTMLElement} response
 */
function outcomeOf(response) {
  switch (response.dataset.status) {
    case "waiting":
      return `Waiting for a decision: ${response.querySelector(":has(> .card-body > .decisions) .sentence")?.textContent ?? ""}`;
    case "cancelled":
      return "Stopped.";
    case "succeeded": {
      const reply = response.querySelector(".reply")?.textContent ?? "";
      return reply && reply.length <= longestSpoken ? `Reply: ${reply}` : "The reply is complete.";
    }
    default:
      return "";
  }
}
