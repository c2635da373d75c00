// Headless Chromium on the built page, with frames that come only when a test asks for them.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

export const ROOT = path.resolve(import.meta.dirname, "../..");

const FLAGS = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--disable-quic",
];
/** It only keeps a fault from hanging. */
const PATIENCE_MS = 900_000;
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** Runs in the page, before its own scripts. */
function installProbe() {
  if (!("gpu" in navigator)) return;
  let [frames, lastId] = [0, 0];
  /** @type {Map<number, FrameRequestCallback>} */
  const waiting = new Map();
  /** @type {GPUDevice[]} */
  const devices = [];
  const nextFrame = requestAnimationFrame.bind(window);
  window.requestAnimationFrame = (callback) => waiting.set(++lastId, callback) && lastId;
  window.cancelAnimationFrame = (id) => waiting.delete(id);

  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    device.addEventListener("uncapturederror", ({ error }) => console.error(error.message));
    devices.push(device);
    return device;
  };
  const { getCurrentTexture } = GPUCanvasContext.prototype;
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    frames += 1;
    return getCurrentTexture.call(this);
  };
  /** @param {number} count */
  async function draw(count) {
    const hasEnded = () => document.querySelector("#answers")?.textContent?.includes("Reload");
    for (const last = frames + count; frames < last && !hasEnded(); ) {
      const now = await new Promise(nextFrame);
      const due = [...waiting.values()];
      waiting.clear();
      for (const callback of due) callback(now);
      await Promise.all(devices.map((device) => device.queue.onSubmittedWorkDone()));
    }
  }
  Object.assign(window, { probe: { devices, draw } });
}

/**
 * Opens a path under web/target. The test fails on any error in the console or of a device.
 * @param {import("node:test").TestContext} test
 * @param {string} address
 * @param {{ size?: [number, number], isPhone?: boolean, prelude?: () => void, expected?: RegExp }} options
 */
export async function open(test, address, options = {}) {
  const { size = [1100, 660], isPhone = false, prelude, expected } = options;
  /** @type {Map<string, Buffer>} */
  const served = new Map();
  const server = createServer(async (request, response) => {
    const name = new URL(request.url ?? "", "http://localhost").pathname;
    const blank = '<!doctype html><link rel="icon" href="data:,"><body style="margin:0">';
    const file = path.join(ROOT, "web/target", name);
    const bytes = name === "/.html" ? Buffer.from(blank) : await readFile(file).catch(() => null);
    if (bytes) served.set(path.basename(name), bytes);
    const type = TYPES[name.slice(name.lastIndexOf("."))] ?? "application/octet-stream";
    response.writeHead(bytes ? 200 : 404, { "content-type": type }).end(bytes);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const origin = `http://127.0.0.1:${port}`;

  // An emulated pixel ratio alone would not reach the canvas's size.
  const ratio = isPhone ? 2 : 1;
  const args = [...FLAGS, `--force-device-scale-factor=${ratio}`];
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });
  const page = await browser.newPage({
    viewport: { width: size[0], height: size[1] },
    deviceScaleFactor: ratio,
    hasTouch: isPhone,
    isMobile: isPhone,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  /** @type {string[]} */
  const errors = [];
  test.after(async () => {
    await browser.close();
    server.close();
    assert.deepEqual(
      errors.filter((error) => !expected?.test(error)),
      [],
    );
  });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("request", (request) => {
    if (!request.url().includes(origin)) errors.push(`asked for ${request.url()}`);
  });
  if (prelude) await page.addInitScript(prelude);
  await page.addInitScript(installProbe);
  await page.goto(`${origin}/${address}`);

  return {
    page,
    served,
    gzippedBytes: () => [...served.values()].reduce((sum, it) => sum + gzipSync(it).length, 0),
    /** Lets the app draw this many frames, and waits for the GPU. */
    draw: (count = 1) => page.evaluate(`probe.draw(${count})`),
    /** Waits until the card is gone or has a question, and gives what it says. */
    async settle() {
      await page.locator("#progress").waitFor({ state: "hidden" });
      return (await page.locator("#card").isVisible()) ? page.locator("#text").innerText() : "";
    },
    /** @param {string} name */
    screenshot(name) {
      const folder = process.env.THRONG_PICTURES;
      return page.screenshot(folder ? { path: path.join(folder, `web-${name}.png`) } : {});
    },
    /** @param {Record<string, Buffer>} files By name. */
    drop(files) {
      const encoded = Object.entries(files).map(([name, bytes]) => ({ name, bytes: [...bytes] }));
      return page.evaluate((files) => {
        const dataTransfer = new DataTransfer();
        for (const { name, bytes } of files) {
          dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        }
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      }, encoded);
    },
    /**
     * The RGBA of a PNG file's part, over black.
     * @param {Buffer} png
     * @param {[left: number, top: number, width: number, height: number]} part
     */
    pixels(png, part) {
      const read = async (/** @type {{ base64: string, part: typeof part }} */ given) => {
        const bytes = Uint8Array.from(atob(given.base64), (letter) => letter.charCodeAt(0));
        const image = await createImageBitmap(new Blob([bytes]), ...given.part);
        const canvas = new OffscreenCanvas(image.width, image.height);
        const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
        context?.drawImage(image, 0, 0);
        const rgba = context?.getImageData(0, 0, image.width, image.height).data ?? [];
        return btoa(Array.from(rgba, (byte) => String.fromCharCode(byte)).join(""));
      };
      const base64 = png.toString("base64");
      return page.evaluate(read, { base64, part }).then((rgba) => Buffer.from(rgba, "base64"));
    },
  };
}

/**
 * The share of the pixels in which a channel differs by more than 24 of 255.
 * @param {Buffer} a
 * @param {Buffer} b
 */
export function differentShare(a, b) {
  let count = 0;
  for (let at = 0; at < a.length; at += 4) {
    const differs = (/** @type {number} */ channel) =>
      Math.abs(a.readUInt8(at + channel) - b.readUInt8(at + channel)) > 24;
    if ([0, 1, 2].some(differs)) count += 1;
  }
  return count / (a.length / 4);
}
