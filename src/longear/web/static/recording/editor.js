// Correcting one sentence in place: its words, and who says them.

import { button, composing, el, fill } from "../dom.js";
import { iconButton } from "../icons.js";
import { problemLine } from "../notices.js";
import { layOutAround } from "./paragraphs.js";

export class Editor {
  #text = el("textarea", { "aria-label": "What is said", dir: "auto", rows: 2 });
  #speaker = el("input", {
    "aria-label": "Who says it",
    list: "speakers",
    placeholder: "Who says it",
  });
  #names = el("datalist", { id: "speakers" });
  #save = el("button", { class: "primary small" }, "Save");
  /** The text, speaker and names that the user has seen, and so that their edits are based on. */
  #seen = null;

  /** Puts a form in the sentence's place. `onclose` is called when it goes. */
  constructor({ recording, player }, sentence, onclose) {
    Object.assign(this, { recording, player, onclose });
    [this.problem, this.refused] = problemLine();
    const hint = el("span", { class: "wide-only" }, "Enter saves · Ctrl Enter replays");
    const actions = [
      iconButton("play", "Play this sentence (Ctrl Enter)", () => this.#listen()),
      this.#speaker,
      this.#names,
      el("span", { class: "muted spacer hint" }, hint),
      button("Cancel", () => this.close(), { class: "quiet small" }),
      this.#save,
    ];
    const onsubmit = (event) => (event.preventDefault(), this.#submit());
    this.element = el(
      "form",
      { class: "editor", lang: "en", onsubmit, onkeydown: (event) => this.#key(event) },
      this.#text,
      el("div", { class: "actions" }, actions),
      this.problem,
    );
    const places = selectedIn(sentence);
    layOutAround(sentence.paragraph);
    this.follow(sentence);
    sentence.element.after(this.element);
    this.#text.focus({ preventScroll: true });
    this.#text.setSelectionRange(...places);
    this.element.scrollIntoView({ block: "nearest" });
  }

  get unsaved() {
    return Object.keys(this.#changes()).length > 0;
  }

  /** Takes the sentence as it now is. Only fields that the user has not changed follow it. */
  follow(sentence) {
    const names = this.recording.speakers.map(({ name }) => name);
    const [now, changes] = [valuesOf(sentence), this.#seen ? this.#changes() : {}];
    this.sentence = sentence;
    this.#seen ??= {};
    for (const [name, field] of [
      ["text", this.#text],
      ["speaker", this.#speaker],
    ]) {
      if (name in changes) continue;
      this.#seen[name] = now[name];
      if (field.value !== now[name]) field.value = now[name];
    }
    if (!("speaker" in changes)) this.#seen.names = names;
    this.#text.lang = sentence.language;
    fill(
      this.#names,
      names.map((value) => el("option", { value })),
    );
    sentence.element.hidden = true;
  }

  /** Closes, unless that would lose an edit. Gives whether it did. */
  giveWay() {
    const { unsaved } = this;
    if (unsaved) {
      fill(this.problem, "Save or cancel this correction first.");
      this.#text.focus();
    } else this.close();
    return !unsaved;
  }

  close() {
    this.element.remove();
    this.sentence.element.hidden = false;
    this.onclose();
  }

  #changes() {
    const typed = { text: this.#text.value, speaker: this.#speaker.value };
    return Object.fromEntries(
      Object.entries(typed).filter(([name, value]) => value !== this.#seen[name]),
    );
  }

  async #submit() {
    if (this.#save.disabled) return;
    const fields = [this.#text, this.#speaker];
    this.#save.disabled = true;
    fill(this.problem);
    for (const field of fields) field.readOnly = true;
    try {
      if (this.unsaved) await this.recording.correct("speech", () => this.#request(), "Corrected.");
      this.close();
    } catch (error) {
      this.refused(error);
      this.#save.disabled = false;
      for (const field of fields) field.readOnly = false;
    }
  }

  /** Refuses, once, an edit to something that has changed since the user saw it. */
  #request() {
    const [changes, seen, now] = [this.#changes(), this.#seen, valuesOf(this.sentence)];
    const names = this.recording.speakers.map(({ name }) => name);
    const warning =
      ("text" in changes &&
        now.text !== seen.text &&
        `this sentence has been changed meanwhile, to “${now.text}”`) ||
      ("speaker" in changes &&
        now.speaker !== seen.speaker &&
        `this sentence has meanwhile been given to ${now.speaker}.`) ||
      (seen.names.includes(changes.speaker) &&
        !names.includes(changes.speaker) &&
        `nobody is called ${changes.speaker} any more.`);
    if (warning) {
      this.#seen = { ...now, names };
      throw new Error(`${warning} Save again to keep yours, or cancel.`);
    }
    const { start, end } = this.sentence.fluent;
    return { start, end, ...changes };
  }

  #listen() {
    if (this.player.playing) this.player.pause();
    else this.player.play(this.sentence.start, this.sentence.end);
  }

  #key(event) {
    if (composing(event)) return;
    if (event.key === "Escape") this.close();
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#listen();
    else if (event.key === "Enter" && event.target === this.#text) this.#submit();
    else return;
    event.preventDefault();
  }
}

const valuesOf = ({ fluent, speaker }) => ({ text: fluent.text, speaker: speaker ?? "" });

/** A double click has selected a word, which is the one to be typed over. Gives its place. */
function selectedIn({ element, text, fluent }) {
  const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
  const atEnd = [fluent.text.length, fluent.text.length];
  if (anchorNode !== element.firstChild || focusNode !== anchorNode) return atEnd;
  const [from, to] = [anchorOffset, focusOffset].sort((a, b) => a - b);
  const at = fluent.text.lastIndexOf(text.slice(from, to), from); // Hesitations move it along.
  return at < 0 ? atEnd : [at, at + to - from];
}
