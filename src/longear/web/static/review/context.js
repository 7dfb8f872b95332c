// What a label is judged beside: its flags, the annotation around it, and others' verdicts.

import { button, el } from "../dom.js";
import { icon } from "../icons.js";
import { scriptOf } from "../parts.js";
import { clock, clocks, overlap } from "../time.js";
import { KINDS, tint } from "./kinds.js";

const AROUND = 4; // seconds on each side of the span whose entries are listed too
const MOST_ENTRIES = 80;
const REPAIRS = {
  reversed: "Its times are swapped below, for you to confirm.",
  "past-end": "It is cut off there below, for you to confirm.",
  "before-start": "It starts at zero below, for you to confirm.",
};

export const flagLine = ({ check, message, impossible }) =>
  el(
    "li",
    { class: impossible ? "impossible" : "doubtful" },
    icon("warning"),
    el("span", {}, message, " ", el("span", { class: "muted" }, REPAIRS[check])),
  );

/** The annotation in and beside `span`. An anchor's edits are all listed. A click plays an entry. */
export function nearby(stage, label, span) {
  const wide = { start: span.start - AROUND, end: span.end + AROUND };
  const near = (entry) => entry.kind !== "DAC" && entry.key !== label.key && overlap(entry, wide);
  const found = stage.entries.filter((entry) => entry.kind === "planted" || near(entry));
  const line = (entry) =>
    el(
      "li",
      {
        class: overlap(entry, span) > Math.min(0.3, (entry.end - entry.start) / 2) ? "" : "outside",
        style: tint(entry.kind),
      },
      button(
        [
          el("time", {}, clock(entry.start)),
          el(
            "span",
            { lang: scriptOf(entry.text) },
            entry.kind !== "speech" && el("b", {}, KINDS[entry.kind].name),
            entry.text,
          ),
        ],
        () => stage.player.play(entry.start, entry.end),
        { class: "quiet", tabindex: -1 },
      ),
    );
  const lines = found
    .sort((a, b) => a.start - b.start)
    .slice(0, MOST_ENTRIES)
    .map(line);
  const title =
    found[0]?.kind === "planted" ? "Every planted edit" : "The annotation here, unverified";
  return lines.length > 0 && [el("h3", { class: "eyebrow" }, title), el("ul", {}, lines)];
}

/** For the person who settles. `adopt` is given the content that they choose. */
export function verdictList(verdicts, label, adopt) {
  const line = ({ reviewer, decision, content, note, ruling }, at) => {
    const accepted = decision === "accept";
    const words = accepted && [
      content.text !== label.text && content.text,
      content.detail !== label.detail && content.detail,
    ];
    return el(
      "li",
      { class: accepted ? "accepted" : "rejected" },
      icon(accepted ? "check" : "close"),
      el("b", {}, reviewer, ruling && " (ruling)"),
      el(
        "span",
        {},
        accepted ? el("time", {}, clocks(content, 1)) : "Rejected",
        accepted && words.filter(Boolean).map((text) => el("q", { lang: scriptOf(text) }, text)),
        note && el("em", {}, note),
      ),
      accepted &&
        button(["Use", el("kbd", { class: "wide-only" }, at + 1)], () => adopt(content), {
          class: "small",
        }),
    );
  };
  return (
    verdicts.length > 0 &&
    el("ul", { class: "others", "aria-label": "Verdicts" }, verdicts.map(line))
  );
}

/** A lane for each person's span. */
export const verdictLanes = (verdicts) =>
  verdicts
    .filter(({ decision }) => decision === "accept")
    .map(({ reviewer, content }) => [
      reviewer,
      [{ ...content, label: clocks(content, 1), colour: "good" }],
    ]);
