// Answers with a baked file's bytes, an error's text, or null if the baker has stopped short.

import { bakeFiles, initSync } from "./viewer.js";

self.onmessage = ({ data: { module, files, path } }) => {
  try {
    initSync({ module });
    self.postMessage(bakeFiles(files, path));
  } catch (error) {
    const isRefusal = error instanceof Error && error.name === "Error";
    self.postMessage(isRefusal ? error.message : null);
  }
};
