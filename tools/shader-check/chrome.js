// Sends each .wgsl file of a folder through Chrome's compiler, on WebGPU's defaults, with no GPU.
// Usage: node chrome.js FOLDER

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { create } from "webgpu";

const WIDE_TYPE = /\b([iuf]64|r64uint)\b/;
const WIDE_LITERAL = /\b(0x[\da-f]+|\d+)l([iu])\b/gi;

/**
 * Chrome has no 64-bit types, so of a module with them it checks only the syntax.
 * @param {GPUDevice} device
 * @param {string} source
 * @returns {Promise<{ errors: GPUCompilationMessage[], isWide: boolean }>}
 */
async function compile(device, source) {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code: source.replace(WIDE_LITERAL, "$1$2") });
  const { messages } = await module.getCompilationInfo();
  await device.popErrorScope();
  const all = messages.filter(({ type }) => type === "error");
  // Names are resolved only once the whole module has parsed.
  const errors = all.filter(
    ({ message }) => !(/^unresolved /.test(message) && WIDE_TYPE.test(message)),
  );
  return { errors, isWide: errors.length < all.length };
}

const folder = process.argv[2] ?? ".";
const files = readdirSync(folder).filter((name) => name.endsWith(".wgsl"));
// Exported, since the device dies if this is collected.
export const gpu = create(["backend=null"]);
const device = await (await gpu.requestAdapter())?.requestDevice();
if (!device) throw new Error("Chrome's null backend gave no device");

let [passed, wide] = [0, 0];
for (const name of files) {
  const source = readFileSync(join(folder, name), "utf8");
  const { errors, isWide } = await compile(device, source);
  for (const { lineNum, message } of errors) {
    const line = source.split("\n")[lineNum - 1]?.trim();
    console.error(`error: ${join(folder, name)}:${lineNum}: ${message}\n  ${line}`);
  }
  passed += Number(errors.length === 0);
  wide += Number(isWide);
}
console.log(
  `Chrome: ${passed} of ${files.length} modules pass, ${wide} with 64-bit types by syntax alone`,
);
process.exit(files.length > 0 && passed === files.length ? 0 : 1);
