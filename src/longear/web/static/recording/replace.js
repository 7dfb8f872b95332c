// Replacing words everywhere: first a count and a preview, and only then the change.

import { post } from "../api.js";
import { button, el, fill } from "../dom.js";
import { problemLine } from "../notices.js";
import { count, scriptOf, whole } from "../parts.js";
import { clock } from "../time.js";

export function replaceForm(recording) {
  const [old, made] = ["Replace", "With"].map((name) =>
    el("input", { "aria-label": name, placeholder: name }),
  );
  const preview = el("div", { class: "preview" });
  const [problem, refused] = problemLine();
  const clear = () => (fill(preview), fill(problem));

  async function look() {
    const words = { old: old.value, new: made.value };
    clear();
    const found = await post(`${recording.url}/spelling/preview`, words);
    if (found.revision !== recording.revision) await recording.catchUp();
    if (words.old !== old.value || words.new !== made.value) return;
    if (!found.count)
      throw new Error(`the transcript has no “${words.old}” to change; give whole words`);
    const verb = words.new.trim() ? "Replace" : "Delete";
    const go = button(`${verb} in ${count(found.count, "place")}`, () => apply(words, found, go), {
      class: "primary",
    });
    const rest = found.count - found.places.length;
    const list = el(
      "ol",
      { class: "history" },
      sentences(found.places).map((place) => row(place, words)),
      rest > 0 && el("li", { class: "muted" }, `and ${whole(rest)} more`),
    );
    const cancel = button("Cancel", () => (clear(), old.focus()));
    fill(
      preview,
      list,
      el("div", { class: "actions" }, el("span", { class: "spacer" }), cancel, go),
    );
    go.focus();
  }

  function apply(words, { revision }, go) {
    const request = () => {
      if (recording.revision === revision) return words;
      throw new Error("the transcript has been changed since this preview; preview it again");
    };
    go.disabled = true;
    recording
      .correct("spelling", request)
      .then(() => form.reset(), refused)
      .then(() => (fill(preview), old.focus()));
  }

  const onsubmit = (event) => (event.preventDefault(), look().catch(refused));
  const form = el(
    "form",
    { class: "actions replace", onsubmit, oninput: clear },
    old,
    made,
    el("button", {}, "Preview"),
  );
  old.autofocus = old.required = true;
  return [form, problem, preview];
}

/** A sentence that has the words twice is two places. */
const sentences = (places) => places.filter(({ before }, at) => before !== places[at - 1]?.before);

const tokens = (text) => text.trim().match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+|./gsu) ?? [];

/** The sentence once, with what goes struck out and what comes beside it. */
function row({ start, before, after }, words) {
  const [old, made, source, target] = [words.old, words.new, before, after].map(tokens);
  const parts = [];
  while (source.length) {
    const [gone, come] = [
      source.slice(0, old.length).join(""),
      target.slice(0, made.length).join(""),
    ];
    if (gone.toLowerCase() === old.join("").toLowerCase() && come === made.join("")) {
      source.splice(0, old.length);
      target.splice(0, made.length);
      parts.push(el("del", {}, gone), come && el("ins", {}, come));
    } else if (source[0] === target[0]) parts.push(source.shift() && target.shift());
    else parts.push(el("del", {}, source.shift()));
  }
  const time = el("time", { class: "muted" }, clock(Math.floor(start)));
  return el("li", {}, time, el("p", { lang: scriptOf(before) }, parts, target));
}
