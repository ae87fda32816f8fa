// The page's line to the checker, which runs in a worker that starts at the first request.
const checker = (() => {
  const address = new URL("worker.js", document.currentScript.src);
  const waiting = new Map();
  let worker, isReady, count = 0;

  function end(message) {
    worker?.terminate();
    worker = isReady = undefined;
    for (const { reject } of waiting.values()) reject(new Error(message));
    waiting.clear();
  }

  function start() {
    const failed = () => end("The checker did not load. Your text is kept. Press Check to try again.");
    worker = new Worker(address, { type: "module" });
    worker.onerror = failed;
    worker.onmessage = ({ data: { id, reply, error } }) => {
      if (!id) return failed();
      if (error) {
        console.warn(error);
        return end("The checker broke down on this text, so there is no verdict. Your text is kept.");
      }
      isReady = true;
      waiting.get(id).resolve(reply);
      waiting.delete(id);
    };
  }

  async function ask(request) {
    if (location.protocol === "file:") {
      throw new Error(
        "A page opened from disk cannot run the checker. Run “make read”, or “ols-mle serve” " +
          "with this site's folder, and open the address that it prints.",
      );
    }
    if (!worker) start();
    worker.postMessage({ id: ++count, request });
    return new Promise((resolve, reject) => waiting.set(count, { resolve, reject }));
  }

  return { ask, stop: () => end("Stopped. Your text is kept."), isReady: () => isReady };
})();
