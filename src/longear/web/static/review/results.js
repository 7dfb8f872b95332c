// The two views of everyone's work: agreement, and export.

import { get, post } from "../api.js";
import { button, el, fill } from "../dom.js";
import { sentence, skeleton, state } from "../notices.js";
import { count, failedState, whole } from "../parts.js";
import { KINDS } from "./kinds.js";

const MOST_PEOPLE = 5; // that the quorum's menu offers
const STATES = {
  verified: "Verified",
  rejected: "Rejected",
  disputed: "Disputed",
  waiting: "Waiting",
  unjudged: "Unjudged",
  ready: "To export",
};

const share = (value) => (value === null ? "–" : value.toFixed(3));
const command = (text) => el("code", {}, text);
const heading = (title, ...words) =>
  el("header", {}, el("h2", {}, title), el("p", { class: "muted" }, words));

function table(heads, rows) {
  const row = ([name, ...cells]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, name),
      cells.map((cell) => el("td", { class: /^[0–]$/.test(cell) && "muted" }, cell)),
    );
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      heads.map((text) => el("th", { scope: "col" }, text)),
    ),
  );
  return el("div", { class: "figures" }, el("table", {}, head, el("tbody", {}, rows.map(row))));
}

/** Fills `view` with what `build` makes of the reply from `url`. Only the last call counts. */
async function load(view, url, title, build) {
  const asked = (view.asked = Symbol());
  if (!view.firstChild) fill(view, skeleton(6));
  const failed = (error) => failedState(title, error, () => load(view, url, title, build));
  const content = await get(url).then(build, failed);
  if (view.asked === asked) fill(view, content);
}

export const showAgreement = (view) =>
  load(view, "/api/agreement", "The agreement cannot be shown", agreement);

function agreement({ overall, kinds, pairs, reviewers }) {
  if (!overall.labels) {
    const how = el(
      "p",
      {},
      "A second person runs ",
      command("longear data review SET --reviewer NAME"),
      " and is shown none of your verdicts.",
    );
    return state(
      "lanes",
      "Agreement takes two",
      "No label has been judged by two people yet.",
      how,
    );
  }
  const heads = ["Labels", "Pairwise IoU", "Agreement rate", "Edges moved", "IoU where moved"];
  const cells = ({ labels, iou, rate, moved, moved_iou }) => [
    whole(labels),
    share(iou),
    share(rate),
    whole(moved),
    share(moved_iou),
  ];
  const tile = (name, value, words) =>
    el(
      "div",
      { class: "tile" },
      el("h3", { class: "eyebrow" }, name),
      el("strong", {}, value),
      el("p", { class: "muted" }, words),
    );
  const people = Object.entries(reviewers).map(([name, labels]) => `${name} (${whole(labels)})`);
  return [
    heading(
      "Agreement",
      `Over ${count(overall.labels, "label")} that two or more people judged apart: ${people.join(", ")}.`,
    ),
    el(
      "div",
      { class: "tiles" },
      tile(
        "Pairwise IoU",
        share(overall.iou),
        "How far two people's spans overlap, where both accept.",
      ),
      tile(
        "Agreement rate",
        share(overall.rate),
        "How often two people both reject, or accept the same words.",
      ),
      tile(
        "IoU where moved",
        share(overall.moved_iou),
        "Leaves out the spans that neither touched, which agree perfectly.",
      ),
    ),
    table(
      ["Kind", ...heads],
      Object.entries(kinds).map(([kind, figures]) => [KINDS[kind].name, ...cells(figures)]),
    ),
    table(
      ["Reviewers", ...heads],
      pairs.map(({ reviewers, figures }) => [reviewers.join(" and "), ...cells(figures)]),
    ),
  ];
}

export function showExport(view, session) {
  const build = (status) => exporter(status, session, () => showExport(view, session));
  load(view, `/api/status?quorum=${session.quorum}`, "The export cannot be shown", build);
}

function exporter({ kinds, out, quorum }, session, refresh) {
  const total = (name) => Object.values(kinds).reduce((sum, counts) => sum + counts[name], 0);
  const choose = ({ target }) => ((session.quorum = Number(target.value)), refresh());
  const choices = Array.from({ length: Math.max(MOST_PEOPLE, quorum) }, (_, at) =>
    el(
      "option",
      { value: at + 1, selected: at + 1 === quorum },
      at ? `${at + 1} people` : "1 person",
    ),
  );
  const result = el("div", { role: "status" });
  const write = async () => {
    if (session.outbox.items.length)
      return fill(
        result,
        el(
          "p",
          { class: "bad" },
          "Some of your verdicts are not saved yet, and would be left out.",
        ),
      );
    start.disabled = true;
    fill(result, el("p", { class: "muted" }, "Writing the set…"));
    const failed = (error) => (
      (start.disabled = false),
      el("p", { class: "bad" }, sentence(error.message))
    );
    fill(result, await post("/api/export", { quorum }).then(exported, failed));
  };
  const ready = total("ready");
  const start = button(ready ? `Export ${count(ready, "label")}` : "Nothing to export yet", write, {
    class: "primary",
    disabled: !ready,
  });
  const remarks = [
    total("disputed") > 0 && [
      "Disputed labels wait for a ruling: ",
      command("longear data review SET --reviewer NAME --settle"),
    ],
    total("verified") > ready &&
      `${count(total("verified") - ready, "verified label")} must wait until the rest of the same row or chain is judged.`,
  ];
  return [
    heading(
      "Export",
      "Only labels that people verified go out, with their edits applied and their names on record.",
    ),
    el(
      "label",
      { class: "quorum" },
      "A label must be judged by at least",
      el("select", { onchange: choose }, choices),
    ),
    table(
      ["Kind", ...Object.values(STATES)],
      Object.entries(kinds).map(([kind, counts]) => [
        KINDS[kind].name,
        ...Object.keys(STATES).map((name) => whole(counts[name])),
      ]),
    ),
    remarks.filter(Boolean).map((words) => el("p", { class: "muted" }, words)),
    el(
      "div",
      { class: "actions" },
      start,
      ready > 0 && el("span", { class: "muted" }, "to ", command(out)),
    ),
    result,
  ];
}

function exported({ recordings, labels, notes, scoring }) {
  const total = Object.values(labels).reduce((sum, number) => sum + number);
  return el(
    "div",
    { class: "exported" },
    el("h3", {}, `Exported ${count(total, "label")} from ${count(recordings, "recording")}`),
    scoring
      ? el("p", {}, "Score a model on them with ", command(scoring))
      : el(
          "p",
          {},
          "They are all atomic entries. To score a model, verify task labels or questions too.",
        ),
    notes.map((note) => el("p", { class: "muted" }, note)),
  );
}
