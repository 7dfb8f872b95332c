// Giving a span to another speaker.

import { button, el } from "../dom.js";
import { dialog, problemLine, whileBusy } from "../notices.js";
import { clocks } from "../time.js";

export function reassign(recording, { start, end }) {
  const [problem, refused] = problemLine();
  const give = (speaker, known = false) => {
    const request = () => ({
      start,
      end,
      speaker: known ? recording.requireSpeaker(speaker) : speaker,
    });
    whileBusy(box, recording.correct("speech", request, `Given to ${speaker}.`)).then(
      () => box.close(),
      refused,
    );
  };
  const choice = ({ name }, number) => {
    const label = el(
      "span",
      { class: "dot clipped", style: { "--dot": `var(--${recording.colourOf(name)})` } },
      name,
    );
    return button(label, () => give(name, true), { autofocus: !number });
  };
  const other = el("input", {
    "aria-label": "Someone else",
    placeholder: "Someone else",
    required: true,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    give(other.value);
  };
  const box = dialog(
    `Who speaks in ${clocks({ start, end })}?`,
    el("div", { class: "actions replace" }, recording.speakers.map(choice)),
    el("form", { class: "actions replace", onsubmit }, other, el("button", {}, "Add")),
    problem,
  );
}
