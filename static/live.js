// The socket, which keeps the page's regions and streams up to date.
import { morph } from "./morph.js";
import { keepingPlace, localiseTimes, parse, patch, showTitle, toast } from "./page.js";
import { follow } from "./socket.js";

/** @typedef {import("./socket.js").Update} Update */

/** @type {(() => void) | undefined} */
let stop;
/** @type {HTMLElement | undefined} */
let warning;
let retry = 0;
let failures = 0;
let visits = 0;

export function connect() {
  stop?.();
  clearTimeout(retry);
  document.documentElement.removeAttribute("data-connected");
  stop = follow(location.pathname + location.search, receive, lose);
}

/** @param {Update} update */
function receive(update) {
  failures = 0;
  warning?.remove();
  warning = undefined;
  if (Object.keys(update).length) keepingPlace(() => apply(update));
  document.documentElement.setAttribute("data-connected", "");
}

/** @param {boolean} silent */
function lose(silent) {
  document.documentElement.removeAttribute("data-connected");
  if (silent) failures = Math.max(failures, 1); // the page is stale already, so say so at once
  retry = setTimeout(reconnect, Math.min(250 * 2 ** failures++, 3000));
}

async function reconnect() {
  if (failures > 1) warning ??= toast("The connection to Signoff is lost. Trying again…", { stay: true });
  // A socket never says why it was refused, so ask the page.
  const status = failures > 2 ? await fetch(location.href, { signal: AbortSignal.timeout(5000) }).then((response) => response.status, () => 0) : 0;
  if ([401, 403, 404].includes(status)) location.reload();
  else connect();
}

/** @param {Update} update */
function apply({ html, growth, gone }) {
  if (html) patch(html);
  for (const { id, finished, open, more } of growth ?? []) {
    const tail = document.getElementById(id)?.lastElementChild;
    if (finished) tail?.before(parse(finished));
    if (open !== undefined) tail?.replaceChildren(parse(open));
    if (more) tail?.lastElementChild?.append(more);
  }
  if (gone && !document.querySelector("form[data-busy]")) toast(gone, { stay: true });
}

/**
 * Shows another view of this page without disturbing what is typed in it.
 * @param {string} target
 */
export async function visit(target) {
  const url = new URL(target, location.href);
  if (url.href === location.href) return;
  const mine = ++visits;
  const response = url.pathname === location.pathname ? await fetch(url).catch(() => undefined) : undefined;
  if (!response?.ok) return location.assign(url);
  const next = localiseTimes(new DOMParser().parseFromString(await response.text(), "text/html"));
  if (mine !== visits) return;
  keepingPlace(() => morph(document.body, next.body));
  showTitle(next.title);
  history.replaceState(null, "", url);
  connect();
}
