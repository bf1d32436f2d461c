// A page's socket, which also counts as lost when it has gone silent.

/** @typedef {{id: string, finished?: string, open?: string, more?: string}} Growth */
/** @typedef {{html?: string, growth?: Growth[], gone?: string}} Update */

// The server sends something at least every ten seconds.
const longestSilence = 25_000;

/**
 * Follows a page until its socket is lost, and returns a function that stops sooner.
 * @param {string} page
 * @param {(update: Update) => void} onUpdate
 * @param {(silent: boolean) => void} onLost
 */
export function follow(page, onUpdate, onLost) {
  const url = new URL("/ws", location.href.replace(/^http/, "ws"));
  url.searchParams.set("page", page);
  const socket = new WebSocket(url);
  let watchdog = 0;

  function stop() {
    clearTimeout(watchdog);
    socket.onmessage = socket.onclose = null; // closing a dead socket takes minutes, so nobody waits for it
    socket.close();
  }
  /** @param {boolean} silent */
  function lose(silent) {
    stop();
    onLost(silent);
  }
  function watch() {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => lose(true), longestSilence);
  }

  socket.onmessage = (event) => {
    watch();
    onUpdate(JSON.parse(event.data));
  };
  socket.onclose = () => lose(false);
  watch();
  return stop;
}
