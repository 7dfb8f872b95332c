// The recording's few main sections, as a table of contents.

import { button, el, fill } from "../dom.js";
import { icon } from "../icons.js";
import { skeleton } from "../notices.js";
import { failedState, scriptOf } from "../parts.js";
import { clock, indexAt, length } from "../time.js";

export function sectionsPanel({ recording, player, queries }) {
  const panel = el("div", {}, skeleton(6));
  let entries = [];
  const entry = ({ start, end, text }) => {
    const facts = [
      el("time", {}, clock(Math.floor(start))),
      el("span", { lang: scriptOf(text) }, text),
      el("span", { class: "muted clock" }, length(end - start)),
    ];
    return button(facts, () => player.play(start), { class: "quiet entry" });
  };
  const markCurrent = () => {
    const current = entries[indexAt(recording.outline, player.time + 0.05)];
    if (current?.ariaCurrent) return;
    for (const each of entries) each.ariaCurrent = each === current ? "true" : null;
  };
  recording.addEventListener("sections", () => {
    const focused = entries.indexOf(document.activeElement);
    entries = recording.outline.map(entry);
    const list = el(
      "ol",
      { class: "entries" },
      entries.map((each) => el("li", {}, each)),
    );
    fill(
      panel,
      entries.length
        ? list
        : failedState("There are no sections", recording.sections, () => recording.loadSections()),
    );
    entries[focused]?.focus();
    markCurrent();
  });
  player.addEventListener("tick", markCurrent);
  const summary = button([icon("describe"), "Summarise"], () => queries.summarise(), {
    class: "small summarise",
  });
  return el("div", {}, summary, recording.titling, panel);
}
