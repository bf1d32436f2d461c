// Browser notifications. One tab holds a lock and follows /notifications for all, so none is shown twice.
import { parse } from "./page.js";
import { follow } from "./socket.js";

const user = document.body.dataset.user;
const onKey = `news on ${user}`;
const seenKey = `news seen ${user}`;
const mostRemembered = 2000;
const mostAtOnce = 3;
const supported = "Notification" in window && "locks" in navigator;

/** @type {AbortController | undefined} */
let following;

const isOn = () => supported && Notification.permission === "granted" && localStorage.getItem(onKey) !== null;

/**
 * Returns the news that no tab has seen yet, and marks it as seen.
 * @param {ParentNode} root
 */
function takeFresh(root) {
  /** @type {string[]} */
  const seen = JSON.parse(localStorage.getItem(seenKey) ?? "[]");
  const listed = /** @type {HTMLAnchorElement[]} */ ([...root.querySelectorAll("a.news")]);
  const fresh = listed.filter(({ id }) => !seen.includes(id));
  if (fresh.length) localStorage.setItem(seenKey, JSON.stringify([...new Set([...listed.map(({ id }) => id), ...seen])].slice(0, mostRemembered)));
  return fresh;
}

/**
 * @param {string} title
 * @param {string} body
 * @param {string} tag
 * @param {string} path
 */
function show(title, body, tag, path) {
  const notification = new Notification(title, { body, tag });
  notification.onclick = () => {
    window.open(path); // not in this tab, where something may be half typed
    notification.close();
  };
}

/** @param {HTMLAnchorElement[]} fresh */
function tell(fresh) {
  if (fresh.length > mostAtOnce) return show(`${fresh.length} things need a look`, "Cards are waiting, or runs have failed.", "many", "/notifications");
  for (const news of fresh) {
    show(news.querySelector("small")?.textContent ?? "", news.querySelector("p")?.textContent ?? "", news.id, news.getAttribute("href") ?? "/");
  }
}

/** @param {AbortSignal} signal */
async function listen(signal) {
  while (!signal.aborted) {
    await new Promise((ended) => {
      const end = () => {
        stop();
        signal.removeEventListener("abort", end);
        ended(undefined);
      };
      const stop = follow("/notifications", ({ html }) => html && isOn() && tell(takeFresh(parse(html))), end);
      signal.addEventListener("abort", end);
    });
    if (!signal.aborted) await new Promise((later) => setTimeout(later, 5000));
  }
}

function update() {
  if (!isOn()) {
    following?.abort();
    following = undefined;
  } else if (!following) {
    const { signal } = (following = new AbortController());
    navigator.locks.request(onKey, { signal }, () => listen(signal)).catch(() => undefined); // rejected by turning off
  }
  const [button, status] = document.querySelectorAll("#news-switch :is(button, [role=status])");
  if (!(button instanceof HTMLButtonElement)) return;
  button.hidden = !supported || Notification.permission === "denied";
  button.textContent = isOn() ? "Turn off" : "Turn on";
  button.className = isOn() ? "" : "primary";
  button.onclick = toggle;
  if (!supported) status.textContent = "This browser offers no notifications here. They need HTTPS or localhost.";
  else if (button.hidden) status.textContent = "This browser blocks them. Allow notifications in its settings for this site, and reload.";
  else status.textContent = isOn() ? "They are on in this browser." : "They are off.";
}

async function toggle() {
  if (isOn()) {
    localStorage.removeItem(onKey);
  } else if ((await Notification.requestPermission()) === "granted") {
    takeFresh(document); // what is on the page is no news
    localStorage.setItem(onKey, "");
  }
  update();
}

if (user) {
  update();
  addEventListener("storage", ({ key }) => key === onKey && update());
}
