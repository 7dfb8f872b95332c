// The fields in which a label's words are edited, and a note is left.

import { composing, el, fill, setText } from "../dom.js";
import { scriptOf } from "../parts.js";
import { KINDS } from "./kinds.js";

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const MAX_TEXT = 20000; // characters; see claims.py

/** Whether `detail` is the letter of one of the label's options. */
const isChoice = ({ options, detail }) => options.length > 0 && /^[A-Z]$/.test(detail);

export class Fields {
  #names = { text: el("span", { class: "eyebrow" }), detail: el("span", { class: "eyebrow" }) };
  #was = el("p", { class: "was" });
  #options = el("div", { class: "options" });

  /** `editor` has the `draft`, and takes a `change` to it. */
  constructor(editor) {
    this.editor = editor;
    [this.text, this.detail, this.note] = ["text", "detail", "note"].map((name) =>
      this.#field(name),
    );
    Object.assign(this.note, { placeholder: "Note (N)", ariaLabel: "Note" });
    this.detailRow = el("label", { class: "detail" }, this.#names.detail, this.detail);
    const main = el("label", { class: "words" }, this.#names.text, this.text);
    this.element = el("div", { class: "fields" }, main, this.#was, this.#options, this.detailRow);
  }

  show() {
    const { draft, label } = this.editor;
    const kind = KINDS[label.kind];
    setText(this.#names.text, kind.field);
    setText(this.#names.detail, kind.detail ?? "");
    for (const name of ["text", "detail", "note"]) {
      // Setting a field's value would end a composition, and lose the caret.
      if (this[name].value !== draft[name]) this[name].value = draft[name];
      this[name].lang = scriptOf(draft[name]) || "";
    }
    this.detailRow.hidden = !kind.detail || isChoice(label);
    this.#was.hidden = draft.text === label.text;
    fill(this.#was, "Was: ", el("s", {}, label.text));
    fill(
      this.#options,
      label.options.map((text, at) => this.#option(text, LETTERS[at])),
    );
    this.#options.hidden = !label.options.length;
  }

  edit(name) {
    this[name].focus();
    this[name].setSelectionRange(this[name].value.length, this[name].value.length);
  }

  choose(at) {
    if (isChoice(this.editor.label) && this.editor.label.options[at])
      this.editor.commit({ detail: LETTERS[at] });
  }

  #option(text, letter) {
    if (!isChoice(this.editor.label)) return el("p", { class: "option" }, text);
    const checked = String(this.editor.draft.detail === letter);
    const onclick = () => this.editor.commit({ detail: letter });
    return el(
      "button",
      { class: "option", role: "radio", "aria-checked": checked, onclick },
      el("b", {}, letter),
      text,
    );
  }

  /** Enter leaves the field, and Escape leaves it as it was found: but not an input method's. */
  #field(name) {
    let found = "";
    const onkeydown = (event) => {
      if (composing(event) || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") this.editor.change({ [name]: found });
      field.blur();
    };
    const field = el("textarea", {
      class: name,
      rows: 1,
      maxlength: MAX_TEXT,
      dir: "auto",
      onfocus: () => (found = field.value),
      onblur: () => document.hasFocus() && this.editor.commit(), // not for another window
      oninput: () => this.editor.change({ [name]: field.value }),
      onkeydown,
    });
    return field;
  }
}
