// The list of corrections, any of which can be undone, and replacing a word everywhere.

import { button, el, fill } from "../dom.js";
import { dialog, problemLine } from "../notices.js";
import { count, scriptOf } from "../parts.js";
import { clock } from "../time.js";

export function showCorrections({ recording, player }) {
  const [old, made] = ["Replace", "With"].map((name) =>
    el("input", { "aria-label": name, placeholder: name }),
  );
  const list = el("div", { class: "history" });
  const [problem, refused] = problemLine();
  const attempt = (work) => work.then(() => fill(problem), refused);

  function onsubmit(event) {
    event.preventDefault();
    attempt(
      recording.correct("spelling", { old: old.value, new: made.value }).then(() => form.reset()),
    );
  }

  function row({ id, start, old: before, new: after }) {
    const go = button(clock(Math.floor(start)), () => (box.close(), player.seek(start)), {
      class: "quiet small clock muted",
    });
    const change = el(
      "p",
      { class: "spacer", lang: scriptOf(before + after) },
      before && el("del", {}, before),
      " ",
      after && el("ins", {}, after),
    );
    return el(
      "li",
      {},
      go,
      change,
      button("Undo", () => attempt(recording.takeBack([id])), { class: "small" }),
    );
  }

  function show() {
    const { corrections, stranded } = recording;
    const none = "Nothing has been corrected yet. Double-click a sentence to put it right.";
    const kept = `Kept but not applied: ${count(stranded, "correction")} to other audio that this file once held.`;
    fill(
      list,
      corrections.length
        ? el("ol", {}, corrections.toReversed().map(row))
        : el("p", { class: "muted" }, none),
      stranded > 0 && el("p", { class: "muted" }, kept),
    );
  }

  old.autofocus = old.required = true;
  const form = el(
    "form",
    { class: "actions replace", onsubmit },
    old,
    made,
    el("button", {}, "Replace everywhere"),
  );
  const box = dialog("Corrections", form, problem, list);
  recording.addEventListener("change", show);
  box.addEventListener("close", () => recording.removeEventListener("change", show));
  show();
}
