// The list of corrections. Any can be undone, and then redone.

import { arrange, button, el, setText } from "../dom.js";
import { dialog, problemLine } from "../notices.js";
import { count, scriptOf } from "../parts.js";
import { clock } from "../time.js";
import { transcriptChooser } from "./importing.js";
import { replaceForm } from "./replace.js";

export function showCorrections(page) {
  const { recording, player } = page;
  const list = el("ol", { class: "history", "aria-label": "Corrections made" });
  const note = el("p", { class: "muted replace" });
  const [problem, refused] = problemLine();
  const rows = new Map(); // by id, so that a row stays where it is, with the focus that it has

  function newRow({ id, start, old: before, new: after }) {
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
    const toggle = () =>
      recording[row.matches(".undone") ? "putBack" : "takeBack"]([id]).then(
        () => setText(problem, ""),
        refused,
      );
    const row = el("li", {}, go, change, button("", toggle, { class: "small" }));
    return rows.set(id, row).get(id);
  }

  function show() {
    const { corrections, undone, stranded } = recording;
    const all = [...corrections, ...undone].sort((a, b) => b.id - a.id);
    const update = (correction) => {
      const row = rows.get(correction.id) ?? newRow(correction);
      setText(
        row.lastChild,
        row.classList.toggle("undone", undone.includes(correction)) ? "Redo" : "Undo",
      );
      return row;
    };
    arrange(list, all.map(update));
    const none = "Nothing has been corrected yet. Double-click a sentence to put it right.";
    const kept = `Kept but not applied: ${count(stranded, "correction")} to other audio that this file once held.`;
    setText(note, stranded ? kept : all.length ? "" : none);
  }

  const box = dialog(
    "Corrections",
    ...replaceForm(recording),
    problem,
    list,
    note,
    transcriptChooser(page),
  );
  recording.addEventListener("change", show);
  box.addEventListener("close", () => recording.removeEventListener("change", show));
  show();
}
