// Adding recordings: dropped or chosen files are sent one at a time. `uploads` tells of "added".

import { get, UNREACHABLE } from "../api.js";
import { arrange, el, fill } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { complain, sentence, state, toast } from "../notices.js";
import { pathOf } from "../parts.js";

export const uploads = new EventTarget();
uploads.element = el("ul", { class: "rows", "aria-label": "Being added" });
let queue = Promise.resolve();

export function chooseFiles() {
  const input = el("input", {
    type: "file",
    multiple: true,
    onchange: () => add([...input.files]),
  });
  input.click();
}

export function acceptDrops() {
  const veil = el(
    "div",
    { class: "dropping", hidden: true },
    el("div", {}, state("upload", "Drop to add to the library")),
  );
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  document.body.append(veil);
  addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    veil.hidden = false;
  });
  addEventListener("dragleave", (event) => (veil.hidden ||= !event.relatedTarget));
  addEventListener("drop", async (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    veil.hidden = true;
    const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
    });
    Promise.all(found).then((files) => add(files.flat(Infinity)), complain);
  });
}

/** The files below a dropped folder, each with the `folder` that it is in. A reader gives them a batch at a time. */
async function filesIn(folder) {
  const [reader, files] = [folder.createReader(), []];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    for (const entry of batch.filter(({ name }) => !name.startsWith("."))) {
      if (entry.isDirectory) files.push(await filesIn(entry));
      else
        files.push(
          Object.assign(await new Promise((...ends) => entry.file(...ends)), {
            folder: folder.fullPath.slice(1),
          }),
        );
    }
  }
  return files;
}

async function add(files) {
  const library = await get("/api/library").catch((error) => void complain(error));
  if (!library) return;
  if (library.single)
    return complain(new Error("this server shows one file; serve a folder to add more"));
  const { most, suffixes } = library.uploads;
  const wanted = files.filter(
    ({ name, folder }) => !folder || suffixes.some((end) => name.toLowerCase().endsWith(end)),
  );
  if (!wanted.length) toast("There are no recordings in that folder.");
  else if (!uploads.element.isConnected)
    toast("Adding to the library.", ["Show", () => (location.hash = "#/")]);
  for (const file of wanted) {
    const upload = new Upload(file);
    // A browser that is refused in mid-request reports only a broken connection.
    if (file.size > most) upload.fail(library.uploads.too_large);
    else queue = queue.then(() => upload.send());
  }
}

class Upload {
  #request = new XMLHttpRequest(); // Unlike fetch, it tells how much has been sent.
  #badge = el("div", { class: "row-badge" }, icon("upload"));
  #detail = el("div", { class: "row-detail" }, "Waiting to be copied");
  #bar = el("progress", { value: 0, "aria-label": "Copying" });

  constructor(file) {
    const cancel = iconButton("close", `Dismiss ${file.name}`, () => {
      this.#request.abort();
      this.#remove();
    });
    const title = el(
      "div",
      { class: "row-title" },
      el("span", { class: "row-name" }, pathOf(file)),
    );
    const end = el("div", { class: "row-end" }, this.#bar, cancel);
    this.file = file;
    this.row = uploads.element.appendChild(
      el("li", { class: "row" }, this.#badge, title, this.#detail, end),
    );
  }

  async send() {
    if (!this.row.parentNode) return;
    const request = this.#request;
    const warn = (event) => event.preventDefault();
    const { name, folder = "" } = this.file;
    request.open("PUT", `/api/uploads?${new URLSearchParams({ name, folder })}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => {
      this.#bar.value = loaded / total || 0;
      fill(this.#detail, `Copying ${Math.floor(100 * this.#bar.value)}%`);
    };
    addEventListener("beforeunload", warn);
    request.send(this.file);
    await new Promise((resolve) => (request.onloadend = resolve));
    removeEventListener("beforeunload", warn);
    const { duplicate } = request.response ?? {};
    if (duplicate) return this.fail(`it is already in the library, as ${pathOf(duplicate)}`, "row");
    if (request.status !== 201) return this.fail(request.response?.error ?? UNREACHABLE);
    this.#remove();
    if (request.response.name !== this.file.name) toast(`Added as ${request.response.name}.`);
    uploads.dispatchEvent(new Event("added"));
  }

  #remove() {
    arrange(
      uploads.element,
      [...uploads.element.children].filter((row) => row !== this.row),
    );
  }

  fail(message, className = "row failed") {
    this.row.className = className;
    this.#bar.remove();
    fill(this.#badge, icon("warning"));
    fill(this.#detail, el("span", { role: "alert" }, `Not added: ${sentence(message)}`));
  }
}
