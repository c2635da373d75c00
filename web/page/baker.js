// The page's end of the worker that bakes.

const STOPPED = "The baker stopped short, perhaps for want of memory. The throng program has more.";

/** @type {WebAssembly.Module | undefined} */
let module;
/** It is kept between bakes for its cache. @type {Worker | undefined} */
let worker;
let isBusy = false;

/** @param {WebAssembly.Module} compiled The viewer's, which holds the baker. */
export function useModule(compiled) {
  module = compiled;
}

/**
 * Ends any bake that is running, and starts this one. It rejects with a string.
 * @param {Map<string, Uint8Array<ArrayBuffer>>} files
 * @param {string} path
 * @param {(stage: string, fraction: number) => void} report
 * @returns {Promise<Uint8Array>}
 */
export function askWorker(files, path, report) {
  if (isBusy) worker?.terminate();
  if (isBusy || !worker) worker = new Worker("worker.js", { type: "module" });
  isBusy = true;
  const own = worker;
  return new Promise((resolve, reject) => {
    own.onerror = () => reject(STOPPED);
    own.onmessage = ({ data }) => {
      if (Array.isArray(data)) return report(data[0], data[1]);
      // One that has stopped short stays busy, and so is replaced.
      if (data === null) return reject(STOPPED);
      isBusy = false;
      return typeof data === "string" ? reject(data) : resolve(data);
    };
    const buffers = Array.from(files.values(), (bytes) => bytes.buffer);
    own.postMessage({ module, files, path }, buffers);
  });
}
