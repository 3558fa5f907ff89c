// Asking the arbiter, or in an exported file, reading the answers that it wrote there.

export class Refusal extends Error {
  /** @param {number} status 0 if nobody answered. @param {string} message */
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
export async function load(url, init) {
  const kept = [...document.scripts].find((script) => script.dataset.url === url);
  if (kept) return unpack(kept.text);
  const response = await fetch(url, init).catch((error) => {
    throw init?.signal?.aborted ? error : new Refusal(0, "the arbiter is not answering; it may have stopped");
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({}));
  throw new Refusal(response.status, body.error ?? `the arbiter answered with status ${response.status}`);
}

/** @param {string} base64 */
function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/**
 * Does `work` again and again, with a rest between, until it returns false or `signal` aborts.
 * It carries on through refusals, as the arbiter may be busy or restarting.
 * @param {number} restMs
 * @param {AbortSignal} signal
 * @param {() => Promise<boolean>} work
 */
export async function poll(restMs, signal, work) {
  for (let goesOn = true; goesOn;) {
    await new Promise((resolve) => setTimeout(resolve, restMs));
    if (signal.aborted) return;
    if (document.hidden) continue;
    goesOn = await work().catch((error) => {
      if (error instanceof Refusal || signal.aborted) return true;
      throw error;
    });
  }
}
