// Work that would be lost if the user left. Closing the tab asks first, and so does `mayLeave`.

const watched = new Set();
const anyUnsaved = () => [...watched].some((unsaved) => unsaved());

/** `unsaved` says whether there is such work just now. It is asked until `signal` ends. */
export function guard(unsaved, signal) {
  watched.add(unsaved);
  signal.addEventListener("abort", () => watched.delete(unsaved));
}

export const mayLeave = () =>
  !anyUnsaved() || confirm("A correction is not saved yet. Leave, and lose it?");

addEventListener("beforeunload", (event) => anyUnsaved() && event.preventDefault());
