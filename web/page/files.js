// Files from the server, and from the user.

import { showProgress } from "./screen.js";

/** The baker's own limit on a file. */
const MOST_BYTES = 1 << 30;

/** @typedef {[path: string, file: File][]} Given */

/**
 * Fetches the page's own files, and shows how much has come.
 * @param {string} what
 * @param {string[]} names
 */
export function fetchAll(what, names) {
  let received = 0;
  /** @type {Transformer<Uint8Array, Uint8Array>} */
  const counter = {
    transform(chunk, controller) {
      received += chunk.length;
      showProgress(`Loading ${what}: ${(received / 1e6).toFixed(1)} MB`);
      controller.enqueue(chunk);
    },
  };
  showProgress(`Loading ${what}`);
  return Promise.all(
    names.map(async (name) => {
      const response = await fetch(name).catch(() => undefined);
      if (!response?.ok || !response.body) throw new Error(`${name} could not be loaded`);
      const counted = new Response(response.body.pipeThrough(new TransformStream(counter)));
      return new Uint8Array(await counted.arrayBuffer());
    }),
  );
}

/**
 * The files of a drop, and of its folders. It must be called during the event.
 * @param {DataTransfer} transfer
 * @returns {Promise<Given>}
 */
export async function droppedFiles(transfer) {
  const found = Array.from(transfer.items, (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    /** @type {Given} */
    const alone = file ? [[file.name, file]] : [];
    return entry?.isDirectory ? filesUnder(entry) : alone;
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Given>}
 */
async function filesUnder(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const own = /** @type {FileSystemFileEntry} */ (entry);
    return [[entry.fullPath.slice(1), await new Promise((ok, fail) => own.file(ok, fail))]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Given} */
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((ok, fail) => reader.readEntries(ok, fail));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}

/** @param {Given} given */
export async function readAll(given) {
  if (given.reduce((bytes, [, file]) => bytes + file.size, 0) > MOST_BYTES) {
    throw new Error("they are over the page's limit of 1 GiB; the throng program takes more");
  }
  /** @type {Map<string, Uint8Array>} */
  const files = new Map();
  for (const [path, file] of given) files.set(path, new Uint8Array(await file.arrayBuffer()));
  return files;
}
