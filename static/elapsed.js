// Keeps counting the time that the server said something has taken. The two clocks need not agree.

/** @param {ParentNode} root */
export function showElapsed(root) {
  for (const timer of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-elapsed]"))) {
    timer.dataset.since ??= String(Date.now() - Number(timer.dataset.elapsed));
    timer.textContent = inWords(Math.floor((Date.now() - Number(timer.dataset.since)) / 1000));
  }
}

/** @param {number} seconds */
function inWords(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return minutes ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}

setInterval(() => showElapsed(document), 1000);
