import init, { Game } from "./game.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const status = /** @type {HTMLElement} */ (document.querySelector("p"));

try {
  if (!("gpu" in navigator)) throw new Error("This browser has no WebGPU.");
  const [soldier] = await Promise.all([fetch("soldier.throng"), init()]);
  const game = await Game.start(canvas, new Uint8Array(await soldier.arrayBuffer()));
  status.textContent = "Click a soldier.";
  canvas.onclick = ({ offsetX, offsetY }) => {
    const count = game.click(offsetX / canvas.clientWidth, offsetY / canvas.clientHeight);
    status.textContent = `You hit ${count}.`;
  };
  for (let last = await new Promise(requestAnimationFrame); ; ) {
    const now = await new Promise(requestAnimationFrame);
    // A tab in the background gets no frames, and comes back with a long step.
    game.frame(Math.min((now - last) / 1000, 0.25));
    last = now;
  }
} catch (error) {
  status.textContent = String(error);
}
