// Starts the battle, and loads the viewer and the benchmark when they are asked for.

import { useModule } from "./baker.js";
import initBattle, { runBenchmark, showBattle } from "./battle.js";
import { droppedFiles, fetchAll, readAll } from "./files.js";
import { element, hideCard, showCard, showEnd, showFailure, showProgress } from "./screen.js";

const NO_WEBGPU =
  "This browser has no WebGPU, or has turned it off, and Throng needs it to draw. " +
  "Try a recent Chrome or Edge. The page must also come over HTTPS, or from localhost.";
const CAST = ["varied-soldier", "sword", "shield", "torch"];
const SOURCE = /\.(glb|gltf|vrm|fbx)$/i;

const battle = /** @type {HTMLCanvasElement} */ (element("battle"));
const viewer = /** @type {HTMLCanvasElement} */ (element("viewer"));
const chooser = /** @type {HTMLInputElement} */ (element("files"));
const parameters = new URLSearchParams(location.search);

/** @type {import("./viewer.js").Desk | undefined} */
let desk;
let hasViewer = false;
let isBusy = true;

/** @param {HTMLCanvasElement | null} canvas A hidden one rests. */
function show(canvas) {
  battle.hidden = canvas !== battle;
  viewer.hidden = canvas !== viewer;
  element("show-battle").hidden = canvas !== viewer;
  element("show-viewer").hidden = canvas !== battle || !hasViewer;
  canvas?.focus();
}

/** @param {unknown} error */
function wordsOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Runs one of the user's requests at a time, and says why it failed.
 * @param {string} failure
 * @param {() => Promise<void>} request
 */
async function attend(failure, request) {
  if (isBusy) return;
  isBusy = true;
  const before = viewer.hidden ? battle : viewer;
  try {
    await request();
  } catch (error) {
    show(before);
    showCard(`${failure}: ${wordsOf(error)}`, { answers: [["Close", hideCard]] });
  }
  isBusy = false;
}

/**
 * @param {string[]} paths
 * @returns {Promise<string | undefined>}
 */
async function chooseAmong(paths) {
  if (paths.length === 1) return paths[0];
  const others = paths.every((path) => SOURCE.test(path)) ? " The others lend it their clips." : "";
  return new Promise((choose) => {
    /** @type {[string, () => void][]} */
    const answers = paths.map((path) => [path, () => choose(path)]);
    answers.push(["Cancel", () => choose(undefined)]);
    showCard(`Which is the character?${others}`, { answers });
  });
}

async function loadDesk() {
  const [bytes] = await fetchAll("the baker", ["viewer_bg.wasm"]);
  const module = await WebAssembly.compile(bytes ?? new Uint8Array());
  const { default: init, Desk } = await import("./viewer.js");
  await init({ module_or_path: module });
  useModule(module);
  return new Desk();
}

/**
 * @param {Promise<import("./files.js").Given>} coming
 * @param {string | undefined} way A drop on the viewer, the viewer's own dialogue, or neither.
 */
function receive(coming, way) {
  return attend("The files could not be opened", async () => {
    const files = await readAll(await coming);
    const kinds = [/\.toml$/i, SOURCE, /\.throng$/i];
    const byKind = kinds.map((kind) => [...files.keys()].filter((path) => kind.test(path)));
    const leading = byKind.find((paths) => paths.length > 0) ?? [];
    if (leading.length === 0 && way !== "drop") {
      throw new Error("none of them is a .glb, .gltf, .vrm, .throng or recipe .toml file");
    }
    desk ??= await loadDesk();
    desk.addFiles(files);
    const path = way === "drop" ? undefined : await chooseAmong(leading);
    const clips = leading.filter((other) => other !== path && SOURCE.test(other));
    if (way === "drop") {
      desk.noteDrop(leading);
    } else if (path && way === "viewer") {
      desk.noteChoice(path);
    } else if (path && hasViewer) {
      desk.open(path, clips);
      show(viewer);
    } else if (path) {
      show(null);
      showProgress("Baking: reading", 0);
      await desk.start(viewer, path, clips);
      hasViewer = true;
      show(viewer);
    }
    hideCard();
  });
}

/** @param {GPUAdapterInfo} adapter */
function measure({ vendor, architecture }) {
  return attend("The benchmark failed", async () => {
    const before = viewer.hidden ? battle : viewer;
    show(null);
    const [soldier = new Uint8Array()] = await fetchAll("the soldier", ["soldier.throng"]);
    const [width = 0, height = 0] = (parameters.get("size") ?? "1920x1080").split("x").map(Number);
    const machine = `${vendor} ${architecture}, ${navigator.userAgent}`;
    const table = await runBenchmark(soldier, machine, width, height);
    const copy = () => navigator.clipboard.writeText(table);
    const close = () => {
      hideCard();
      show(before);
    };
    showCard("The benchmark is done. Times are for a whole frame.", {
      detail: table,
      answers: [
        ["Copy", copy],
        ["Close", close],
      ],
    });
  });
}

/** @param {GPUAdapterInfo} adapter */
function listen(adapter) {
  element("show-battle").onclick = () => show(battle);
  element("show-viewer").onclick = () => show(viewer);
  element("measure").onclick = () => measure(adapter);
  element("open").onclick = () => {
    delete chooser.dataset.asker;
    chooser.click();
  };
  chooser.onchange = () => {
    /** @type {import("./files.js").Given} */
    const given = Array.from(chooser.files ?? [], (file) => [file.name, file]);
    chooser.value = "";
    receive(Promise.resolve(given), chooser.dataset.asker);
  };
  for (const canvas of [battle, viewer]) {
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => event.preventDefault(), { passive: false });
    canvas.onkeydown = (event) => {
      const isCommand = (event.ctrlKey || event.metaKey) && "orsbz".includes(event.key);
      if (event.key === "F1" || (isCommand && canvas === viewer)) event.preventDefault();
    };
  }
  for (const id of ["open", "measure"]) element(id).removeAttribute("disabled");
}

async function start() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) return showEnd(NO_WEBGPU);
  const names = ["battle_bg.wasm", ...CAST.map((name) => `${name}.throng`)];
  const [module, ...models] = await fetchAll("the battle", names);
  await initBattle({ module_or_path: module ?? new Uint8Array() });
  showProgress("Starting the battle");
  const cast = new Map(CAST.map((name, index) => [name, models[index]]));
  const isPhone = matchMedia("(pointer: coarse)").matches;
  const [count, seconds] = ["count", "time"].map((name) => Number(parameters.get(name)) || 0);
  await showBattle(battle, cast, isPhone, count || undefined, seconds ?? 0);
  hideCard();
  listen(adapter.info);
  isBusy = false;
}

// Even before the page is ready, or the browser would leave it to show the file.
window.ondragover = (event) => event.preventDefault();
window.ondrop = (event) => {
  event.preventDefault();
  const way = viewer.hidden ? undefined : "drop";
  if (event.dataTransfer?.files.length) receive(droppedFiles(event.dataTransfer), way);
};
start().catch((error) => showFailure(wordsOf(error)));
