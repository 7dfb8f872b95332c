// The list of recordings. Rows are changed in place, so that focus and clicks survive an update.

import { post } from "../api.js";
import { arrange, button, el, fill, setText } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { recordingLink } from "../links.js";
import { complain, dialog, sentence, toast } from "../notices.js";
import { count, damageText, pathOf, progressText, scriptOf } from "../parts.js";
import { clock } from "../time.js";

const ICONS = { failed: "warning", missing: "warning" };
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

export class Rows {
  element = el("ul", { class: "rows", "aria-label": "Recordings" });
  #rows = new Map();
  #filter = "";

  constructor(refresh) {
    this.refresh = refresh;
  }

  show(recordings, paused) {
    const kept = (recording) => {
      const row = this.#rows.get(pathOf(recording)) ?? new Row(recording, this.refresh);
      return [pathOf(recording), row.update(recording, paused)];
    };
    this.#rows = new Map(recordings.map(kept));
    arrange(
      this.element,
      [...this.#rows.values()].map((row) => row.element),
    );
    this.filter(this.#filter);
  }

  /** Keeps the rows whose names hold `text`; or all of them, since it may be words to search for. */
  filter(text) {
    this.#filter = text.trim().toLowerCase();
    const fits = (key) => key.toLowerCase().includes(this.#filter);
    const any = [...this.#rows.keys()].some(fits);
    for (const [key, { element }] of this.#rows) element.hidden = any && !fits(key);
  }
}

class Row {
  #badge = el("div", { class: "row-badge" });
  #detail = el("div", { class: "row-detail" });
  #end = el("div", { class: "row-end" });
  #bar = el("progress", { "aria-label": "Indexing" });
  #length = el("time");
  #shown = "";

  constructor(recording, refresh) {
    const { name, folder, place } = recording;
    const send = (url) => post(url).finally(refresh);
    const act = (verb) => send(`/api/recordings/${place}/${verb}`);
    const removed = ({ ticket }) =>
      toast(`${name} is removed.`, [
        "Undo",
        () => send(`/api/removed/${ticket}/restore`).catch(complain),
      ]);
    const forget = () =>
      confirmed(
        `Forget ${name}?`,
        "Its transcript, speakers' names and corrections are deleted for good.",
        "Forget it",
        () => act("forget"),
      );
    const remove = () =>
      confirmed(
        `Remove ${name}?`,
        "The file moves to the hidden folder .longear-removed, within the library's, and what longear heard is deleted. Your corrections, and any transcript that you imported, are kept in case you put it back.",
        "Remove it",
        () => act("remove").then(removed),
      );
    this.retry = button("Try again", () => act("retry").catch(complain), { class: "small" });
    this.forget = button("Forget", forget, { class: "small" });
    this.remove = iconButton("remove", `Remove ${pathOf(recording)}`, remove);
    this.link = el("a", { class: "row-name", lang: scriptOf(name) }, name);
    const title = el(
      "div",
      { class: "row-title" },
      this.link,
      folder && el("span", { class: "row-folder" }, folder),
    );
    this.element = el("li", {}, this.#badge, title, this.#detail, this.#end);
  }

  update(recording, paused) {
    const shown = JSON.stringify([recording, paused]);
    if (shown === this.#shown) return this;
    const { id, state, duration, progress, error, summary, movable } = recording;
    const damage = summary && damageText(summary.damage, summary.duration);
    this.#shown = shown;
    this.element.className = `row ${state}`;
    this.link.href = recordingLink(id);
    fill(this.#badge, icon(ICONS[state] ?? (damage ? "warning" : "wave")));
    fill(this.#detail, detail(recording, paused), damage && el("p", { class: "bad" }, damage));
    if (Number.isFinite(progress?.share)) this.#bar.value = progress.share;
    else this.#bar.removeAttribute("value");
    setText(this.#length, clock(duration ?? 0));
    const parts = [
      state === "indexing" && this.#bar,
      error && this.retry,
      state === "indexed" && this.#length,
      state === "missing" ? this.forget : movable && this.remove,
    ];
    arrange(this.#end, parts.filter(Boolean));
    return this;
  }
}

function detail({ state, progress, error, summary }, paused) {
  if (state === "indexing") return progressText(progress);
  if (state === "waiting") return paused ? "Paused" : "Waiting its turn";
  if (state === "failed") return sentence(error);
  if (state === "missing")
    return "The file is gone. If it comes back, under any name, so does your work on it.";
  if (error) return `Ready to open, but not brought up to date: ${sentence(error)}`;
  if (!summary) return "Ready to open, and waiting to be brought up to date";
  const { languages, speakers, words } = summary;
  if (!words) return "No speech";
  const spoken = languages.map((code) => LANGUAGES.of(code)).join(", ");
  return [spoken, count(speakers, "speaker"), count(words, "word")].join(" · ");
}

function confirmed(question, consequence, verb, act) {
  const keep = button("Keep it", () => box.close(), { autofocus: true });
  const go = button(verb, () => (box.close(), act().catch(complain)), { class: "primary" });
  const actions = el("div", { class: "actions" }, el("span", { class: "spacer" }), keep, go);
  const box = dialog(question, el("p", { class: "consequence" }, consequence), actions);
}
