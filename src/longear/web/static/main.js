// Shows the view that the address names.

import { showLibrary } from "./library/page.js";
import { acceptDrops } from "./library/uploads.js";
import { here } from "./links.js";
import { showRecording } from "./recording/page.js";
import { mayLeave } from "./unsaved.js";

const root = document.getElementById("app");
let shown = null;

function route({ oldURL } = {}) {
  const { id } = here();
  if (shown && shown.id === id) return; // Each view follows changes within itself.
  if (!mayLeave()) return history.pushState(null, "", oldURL);
  shown?.life.abort();
  document.querySelector("dialog")?.close();
  shown = { id, life: new AbortController() };
  if (id) showRecording(root, id, shown.life.signal);
  else showLibrary(root, shown.life.signal);
}

addEventListener("hashchange", route);
acceptDrops();
route();
