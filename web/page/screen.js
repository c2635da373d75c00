// The card over the canvas, and downloads. The worker imports this too, and has no document.

/** The most of a driver's complaint that is shown. */
const MOST_CAUSE_LETTERS = 400;

let hasFailed = false;

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Names and messages come from the user's files, so they are only ever set as text.
 * @param {string} text
 * @param {{ answers?: [string, () => void][], detail?: string, isBusy?: boolean }} parts
 */
export function showCard(text, { answers = [], detail = "", isBusy = false }) {
  if (hasFailed) return;
  element("text").textContent = text;
  element("detail").textContent = detail;
  element("detail").hidden = !detail;
  element("progress").hidden = !isBusy;
  const buttons = answers.map(([textContent, onclick]) =>
    Object.assign(document.createElement("button"), { textContent, onclick }),
  );
  element("answers").replaceChildren(...buttons);
  element("card").hidden = false;
}

export function hideCard() {
  element("card").hidden = !hasFailed;
}

/**
 * @param {string} text
 * @param {number} [fraction] From 0 to 1, where it is known.
 */
export function showProgress(text, fraction) {
  showCard(text, { isBusy: true });
  if (fraction === undefined) element("progress").removeAttribute("value");
  else element("progress").setAttribute("value", String(fraction));
}

/**
 * Shows what the page cannot get over, for good.
 * @param {string} text
 */
export function showEnd(text) {
  showCard(text, { answers: [["Reload the page", () => location.reload()]] });
  hasFailed = true;
  for (const button of document.querySelectorAll("header button")) {
    button.toggleAttribute("disabled", true);
  }
}

/** @param {string} cause */
export function showFailure(cause) {
  showEnd(`Drawing has stopped, because ${cause.slice(0, MOST_CAUSE_LETTERS)}`);
}

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function chooseFiles() {
  element("files").dataset.asker = "viewer";
  element("files").click();
}

/** @param {boolean} hasEdits */
export function noteUnsavedEdits(hasEdits) {
  window.onbeforeunload = hasEdits ? (event) => event.preventDefault() : null;
}
