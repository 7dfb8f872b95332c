// The list of recordings. Rows are changed in place, so that focus and clicks survive an update.

import { post } from "../api.js";
import { button, el, fill } from "../dom.js";
import { icon } from "../icons.js";
import { recordingLink } from "../links.js";
import { complain, dialog, sentence } from "../notices.js";
import { count, progressText, scriptOf } from "../parts.js";
import { clock } from "../time.js";

const ICONS = { indexed: "wave", failed: "warning", missing: "warning" };
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

export class Rows {
  element = el("ul", { class: "rows", "aria-label": "Recordings" });
  #rows = new Map();
  #filter = "";

  constructor(refresh) {
    this.refresh = refresh;
  }

  show(recordings, paused) {
    const rows = new Map();
    for (const recording of recordings) {
      const key = `${recording.folder}/${recording.name}`;
      rows.set(key, this.#update(this.#rows.get(key) ?? newRow(recording), recording, paused));
    }
    const elements = [...rows.values()].map((row) => row.element);
    const { children } = this.element;
    if (elements.length !== children.length || elements.some((row, n) => row !== children[n])) {
      fill(this.element, elements);
    }
    this.#rows = rows;
    this.filter(this.#filter);
  }

  /** Keeps the rows whose names hold `text`; or all of them, since it may be words to search for. */
  filter(text) {
    this.#filter = text.trim().toLowerCase();
    const fits = (key) => key.toLowerCase().includes(this.#filter);
    const any = [...this.#rows.keys()].some(fits);
    for (const [key, { element }] of this.#rows) element.hidden = any && !fits(key);
  }

  #update(row, recording, paused) {
    const seen = JSON.stringify([recording, paused]);
    if (row.seen === seen) return row;
    const { id, state, duration, progress, error } = recording;
    const act = (verb) => post(`/api/recordings/${id}/${verb}`).then(this.refresh, complain);
    row.seen = seen;
    row.element.className = `row ${state}`;
    row.link.href = recordingLink(id);
    fill(row.badge, icon(ICONS[state] ?? "wave"));
    fill(row.detail, detail(recording, paused));
    fill(
      row.end,
      state === "indexing" && el("progress", { value: progress.share, "aria-label": "Indexing" }),
      error && button("Try again", () => act("retry"), { class: "small" }),
      state === "missing" &&
        button("Forget", () => confirmForgetting(recording, () => act("forget")), {
          class: "small",
        }),
      state === "indexed" && el("time", {}, clock(duration)),
    );
    return row;
  }
}

function newRow({ name, folder }) {
  const link = el(
    "a",
    {
      class: "row-name clipped",
      title: `${folder}/${name}`.replace(/^\//, ""),
      lang: scriptOf(name),
    },
    name,
  );
  const [badge, detail, end] = ["badge", "detail", "end"].map((part) =>
    el("div", { class: `row-${part}` }),
  );
  const place = folder && el("span", { class: "row-folder clipped" }, folder);
  const element = el("li", {}, badge, el("div", { class: "row-title" }, link, place), detail, end);
  return { element, link, badge, detail, end };
}

function detail({ state, progress, error, summary }, paused) {
  if (state === "indexing") return progressText(progress);
  if (state === "waiting") return paused ? "Paused" : "Waiting its turn";
  if (state === "failed") return sentence(error);
  if (state === "missing")
    return "The file is gone. If it comes back, under any name, so does your work on it.";
  if (error) return `Ready to open, but not brought up to date: ${sentence(error)}`;
  if (!summary) return "Ready to open, and waiting to be brought up to date";
  const { languages, speakers, words, damage } = summary;
  const spoken = words
    ? [
        languages.map((code) => LANGUAGES.of(code)).join(", "),
        count(speakers, "speaker"),
        count(words, "word"),
      ]
    : ["No speech"];
  return [...spoken, damage.length && "partly damaged"].filter(Boolean).join(" · ");
}

function confirmForgetting({ name }, forget) {
  const keep = button("Keep it", () => box.close(), { autofocus: true });
  const go = button("Forget it", () => (box.close(), forget()), { class: "primary" });
  const warning = el(
    "p",
    {},
    "Its transcript, speakers' names and corrections are deleted for good.",
  );
  const box = dialog(
    `Forget ${name}?`,
    warning,
    el("div", { class: "actions" }, el("span", { class: "spacer" }), keep, go),
  );
}
