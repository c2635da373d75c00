// The built page, worked as a user would work it. Frames take seconds here, so scenes are small.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { differentShare, open, ROOT } from "./browser.js";

const BATTLE = "site/index.html?count=120&time=20";
const folder = mkdtempSync(path.join(tmpdir(), "throng-web-"));
after(() => rmSync(folder, { recursive: true }));

const read = (...names) => readFileSync(path.resolve(...names));
const soldier = read(ROOT, "assets/soldier.glb");

function program(...words) {
  execFileSync(process.env.THRONG_PROGRAM, words, { cwd: folder });
}

/** Runs in the page: draws a scene on a new canvas, and gives the units drawn by compute. */
async function drawScene({ count, flags }) {
  const { default: init, draw } = await import("/bindings/picture.js");
  const [file] = await Promise.all([fetch("/site/varied-soldier.throng"), init()]);
  const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 180 });
  document.body.replaceChildren(canvas);
  return draw(canvas, new Uint8Array(await file.arrayBuffer()), count, flags);
}

test("a crowd looks as the program draws it, on both rasterisers", async (t) => {
  const web = await open(t, ".html", { size: [320, 180] });
  const model = path.join(ROOT, "web/target/site/varied-soldier.throng");
  for (const [index, line] of [
    "--raster=hardware --variety",
    "--raster=compute --variety",
    "--raster=compute --msaa=4 --shadows --floor --lights=16 --blend-weight=0.5",
    "--raster=compute --supersample=4 --floor --occluders=16 --camera=ground",
  ].entries()) {
    const [count, flags] = [36, line.split(" ")];
    const byCompute = await web.page.evaluate(drawScene, { count, flags });
    assert.equal(byCompute > 0, line.includes("compute"), line);
    const scene = [model, `--count=${count}`, "--size=320x180", "--baseline", ...flags];
    program("render", ...scene, "-o", "native.png");
    const pictures = [await web.screenshot(`crowd-${index}`), read(folder, "native.png")];
    const [own, native] = await Promise.all(pictures.map((it) => web.pixels(it, [0, 0, 320, 180])));
    const drawn = differentShare(native, Buffer.alloc(native.length));
    const share = differentShare(own, native) / drawn;
    t.diagnostic(`${line}: ${(100 * share).toFixed(2)}% of the drawn pixels differ`);
    assert.ok(drawn > 0.02 && share < 0.03, `${line}: ${share} of ${drawn}`);
  }
});

test("a shader that the browser refuses is an error of the library's", async (t) => {
  const prelude = () => {
    // A host with no handler of its own must hear of it too.
    Object.defineProperty(GPUDevice.prototype, "onuncapturederror", { set() {} });
    const { createShaderModule } = GPUDevice.prototype;
    GPUDevice.prototype.createShaderModule = function ({ label, code }) {
      return createShaderModule.call(this, { label, code: `${code}\nconst bad = 1 * 2 ^ 3;` });
    };
  };
  // The frames that are submitted before the answer comes are refused too.
  const web = await open(t, ".html", { prelude, expected: /due to a previous error/ });
  const drawing = web.page.evaluate(drawScene, { count: 1, flags: [] });
  await assert.rejects(drawing, /the device failed: .*parenthes/s);
});

test("the small example is under 1 MB, and can be played", async (t) => {
  const web = await open(t, "site/example/index.html");
  await web.page.getByText("Click a soldier.").waitFor();
  await web.draw();
  const before = await web.pixels(await web.screenshot("example"), [330, 180, 300, 200]);
  t.diagnostic(`${web.gzippedBytes()} bytes, gzipped`);
  assert.ok(web.gzippedBytes() < 1e6);
  await web.page.mouse.click(488, 270);
  assert.match(await web.page.getByRole("status").innerText(), /You hit [1-9]/);
  await web.draw(6);
  const later = await web.pixels(await web.screenshot("example-hit"), [330, 180, 300, 200]);
  assert.ok(differentShare(before, later) > 0.1);
});

test("the battle opens, and a dropped character is baked as the program bakes it", async (t) => {
  const web = await open(t, BATTLE);
  assert.equal(await web.settle(), "");
  await web.draw();
  t.diagnostic(`${web.gzippedBytes()} bytes, gzipped`);
  assert.ok(web.gzippedBytes() < 4e6 && !web.served.has("viewer_bg.wasm"));
  await web.draw(3);
  const field = await web.pixels(await web.screenshot("battle"), [400, 250, 300, 200]);
  const greens = field.filter((_, at) => at % 4 === 1 && field[at] > field[at + 1] + 20);
  assert.ok(greens.length > 20_000, `${greens.length} pixels of grass`);

  for (const [name, bytes, words] of [
    ["<b>cut.glb", soldier.subarray(0, 5000), /<b>cut\.glb.*cut short/],
    ["hero.fbx", read(ROOT, "crates/throng-bake/tests/fbx/flag.fbx"), /FBX needs the throng/],
    ["notes.txt", Buffer.from("notes"), /none of them is a \.glb/],
  ]) {
    await web.drop({ [name]: bytes });
    await web.page.getByRole("button", { name: "Close" }).waitFor();
    assert.match(await web.settle(), words);
    await web.screenshot(`bad${path.extname(name)}`);
    await web.page.getByRole("button", { name: "Close" }).click();
  }

  // Its texture comes without its folder.
  const cases = path.join(ROOT, "crates/throng-asset/tests/v2");
  const recipe = `source = "soldier.glb"\n\n[[material]]\nname = "steel"\ntexture = "art/steel.png"\n`;
  const files = { "soldier.glb": soldier, "soldier.toml": Buffer.from(recipe) };
  await web.drop({ ...files, "steel.png": read(cases, "gradient.png") });
  await web.page.getByText("Baking: levels").waitFor();
  await web.screenshot("baking");
  const desktop = web.page.viewportSize();
  await web.page.setViewportSize({ width: 360, height: 640 });
  await web.screenshot("phone-baking");
  await web.page.setViewportSize(desktop);
  assert.equal(await web.settle(), "");
  await web.draw(3);
  const shown = await web.screenshot("viewer");
  const [middle, side] = await Promise.all(
    [490, 250].map((x) => web.pixels(shown, [x, 190, 70, 120])),
  );
  assert.ok(differentShare(middle, side) > 0.4);

  const download = async (keys) => {
    const started = web.page.waitForEvent("download");
    await web.page.keyboard.press(keys);
    await web.draw(3);
    return read(await (await started).path());
  };
  assert.equal(String(await download("Control+s")), recipe);
  for (const [name, bytes] of Object.entries(files)) writeFileSync(path.join(folder, name), bytes);
  cpSync(path.join(cases, "gradient.png"), path.join(folder, "art/steel.png"));
  program("bake", "soldier.toml");
  assert.ok((await download("Control+b")).equals(read(folder, "soldier.throng")));

  await web.page.setViewportSize({ width: 900, height: 560 });
  await web.draw(2);
  assert.equal(await web.page.locator("#viewer").getAttribute("width"), "900");
  await web.page.evaluate("probe.devices.at(-1).destroy()");
  await web.draw(3);
  assert.match(await web.settle(), /Drawing has stopped.*device was lost/);
  await web.screenshot("lost");
  await web.page.setViewportSize({ width: 360, height: 640 });
  await web.screenshot("phone-lost");
});

test("on a phone, fingers turn the camera and choose a character", async (t) => {
  const web = await open(t, BATTLE, { size: [360, 640], isPhone: true });
  assert.equal(await web.settle(), "");
  await web.draw(2);
  await web.screenshot("phone-battle");
  assert.equal(await web.page.locator("#battle").getAttribute("width"), "720");

  const chooser = web.page.waitForEvent("filechooser");
  await web.page.getByRole("button", { name: "Open a character" }).tap();
  await (await chooser).setFiles(["sword", "shield"].map((it) => `${ROOT}/assets/${it}.glb`));
  await web.page.getByText("Which is the character?").waitFor();
  await web.screenshot("phone-question");
  await web.page.getByRole("button", { name: "Cancel" }).tap();
  await web.drop({ "cut.glb": soldier.subarray(0, 5000) });
  await web.page.getByText("cut short").waitFor();
  await web.screenshot("phone-bad");
  await web.page.getByRole("button", { name: "Close" }).tap();
  await web.page.locator("#files").setInputFiles(`${ROOT}/web/target/site/soldier.throng`);
  await web.page.locator("#viewer").waitFor();
  await web.draw(3);
  const before = await web.pixels(await web.screenshot("phone-viewer"), [260, 260, 200, 300]);

  const session = await web.page.context().newCDPSession(web.page);
  for (const [type, x] of [
    ["touchStart", 100],
    ["touchMove", 130],
    ["touchMove", 330],
    ["touchEnd"],
  ]) {
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: x ? [{ x, y: 200 }] : [] });
    await web.draw();
  }
  const turned = await web.pixels(await web.screenshot("phone-turned"), [260, 260, 200, 300]);
  assert.ok(differentShare(before, turned) > 0.2);
});

test("a browser with no WebGPU is told so", async (t) => {
  const prelude = () => delete Navigator.prototype.gpu;
  const web = await open(t, BATTLE, { size: [360, 640], isPhone: true, prelude });
  assert.match(await web.settle(), /no WebGPU/);
  await web.screenshot("phone-no-webgpu");
});

const skip = !process.env.THRONG_SLOW_TESTS && "takes minutes; set THRONG_SLOW_TESTS";

test("the benchmark gives its table to copy", { skip }, async (t) => {
  const web = await open(t, "site/index.html?count=2&size=64x36", { size: [1100, 660] });
  assert.equal(await web.settle(), "");
  await web.page.getByRole("button", { name: "Benchmark" }).click();
  await web.page.getByText("Measuring").waitFor();
  assert.match(await web.settle(), /done/);
  await web.screenshot("benchmark");
  await web.page.setViewportSize({ width: 360, height: 640 });
  await web.screenshot("phone-benchmark");
  await web.page.getByRole("button", { name: "Copy" }).click();
  const table = await web.page.evaluate(() => navigator.clipboard.readText());
  assert.equal(table.match(/^\| [a-z].*\| +100 \|.*\d\.\d\d \|$/gm)?.length, 11, table);
});
