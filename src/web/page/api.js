// Requests to the arbiter. An exported file has no server, so its responses are embedded in it.

export class ApiError extends Error {
  /** @param {number} status 0 if the arbiter could not be reached. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @template T
 * @param {string} url
 * @param {RequestInit} [init]
 * @returns {Promise<T>}
 */
export async function fetchJson(url, init) {
  const embedded = [...document.scripts].find((script) => script.dataset.url === url);
  if (embedded) return inflateJson(embedded.text);
  const response = await fetch(url, init).catch((error) => {
    throw init?.signal?.aborted ? error : new ApiError(0, "the arbiter is not answering; it may have stopped");
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({}));
  throw new ApiError(response.status, body.error ?? `the arbiter answered with status ${response.status}`);
}

/** @param {string} base64 */
function inflateJson(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated).json();
}

/**
 * Calls `work` after each interval, until it returns false or `signal` aborts.
 * Failed requests do not stop it, because the arbiter may be busy or restarting.
 * @param {number} intervalMs
 * @param {AbortSignal} signal
 * @param {() => Promise<boolean>} work
 */
export async function poll(intervalMs, signal, work) {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, intervalMs));
    if (signal.aborted) return;
    if (document.hidden) continue;
    try {
      if (!(await work())) return;
    } catch (error) {
      if (!(error instanceof ApiError || signal.aborted)) throw error;
    }
  }
}
