// Sounds, music, ambience and edits: their list, and the form that corrects one.

import { arrange, button, el, fill } from "../dom.js";
import { iconButton } from "../icons.js";
import { dialog, problemLine, state, whileBusy } from "../notices.js";
import { clock, length, parseTime } from "../time.js";
import { TRACKS } from "./model.js";

const AT_A_TIME = 200; // rows

export const keyOf = ({ track, start, end, label }) => JSON.stringify([track, start, end, label]);

export function eventsPanel({ recording, deck }) {
  const list = el("ol", { class: "entries" });
  const more = button("Show more", () => show((most += AT_A_TIME)), { class: "small" });
  const none = state("wave", "No events were heard", "To add one, drag a span on the timeline.");
  let rows = new Map();
  const row = (event) => {
    const style = { "--dot": `var(--${event.track})` };
    const facts = [
      el("time", {}, clock(Math.floor(event.start))),
      el("span", { class: "dot clipped", style }, event.label),
      el("span", { class: "muted clock" }, length(event.end - event.start)),
    ];
    return el(
      "li",
      {},
      button(facts, () => deck.pick(event), { class: "quiet entry" }),
      iconButton("edit", `Correct ${event.label}`, () => editEvent(recording, event)),
    );
  };
  let most = AT_A_TIME;
  const show = () => {
    const { events } = recording;
    const kept = (event) => [keyOf(event), rows.get(keyOf(event)) ?? row(event)];
    rows = new Map(events.slice(0, most).map(kept));
    [more.hidden, none.hidden] = [events.length <= most, events.length > 0];
    arrange(list, [...rows.values()]);
  };
  recording.addEventListener("change", show);
  show();
  return el("div", {}, list, more, none);
}

/** Corrects or removes `event`; without one, adds an event at `span`. */
export function editEvent(recording, event, span = event) {
  const field = (name, control) => el("label", {}, el("span", { class: "muted" }, name), control);
  const label = el("input", {
    value: event?.label,
    list: "labels",
    required: true,
    autofocus: true,
  });
  const option = ([value, name]) => el("option", { value, selected: value === event?.track }, name);
  const track = el(
    "select",
    { disabled: Boolean(event), onchange: suggest },
    Object.entries(TRACKS).map(option),
  );
  const [start, end] = [span.start, span.end].map((time) =>
    el("input", { value: clock(time, 2), class: "clock", size: 10 }),
  );
  const labels = el("datalist", { id: "labels" });
  const [problem, refused] = problemLine();

  function suggest() {
    fill(
      labels,
      recording.labels[track.value].map((value) => el("option", { value })),
    );
  }

  function send(made, done) {
    const old = event ? { start: event.start, end: event.end, label: event.label } : null;
    const body = { track: track.value, old, new: made };
    whileBusy(
      box,
      recording.correct("event", () => body, done),
    ).then(() => box.close(), refused);
  }

  function onsubmit(submitted) {
    submitted.preventDefault();
    const made = { start: parseTime(start.value), end: parseTime(end.value), label: label.value };
    if (made.start < made.end) send(made, event ? "Event corrected." : "Event added.");
    else fill(problem, "Give a start and a later end, as in 12:30.5.");
  }

  const remove = event && button("Remove", () => send(null, "Event removed."), { class: "bad" });
  const actions = el(
    "div",
    { class: "actions" },
    remove,
    el("span", { class: "spacer" }),
    el("button", { class: "primary" }, "Save"),
  );
  const fields = [
    field("What is heard", label),
    field("Lane", track),
    field("Start", start),
    field("End", end),
  ];
  const box = dialog(
    event ? "Correct the event" : "Add an event",
    el("form", { class: "event-form", onsubmit }, fields, labels, problem, actions),
  );
  suggest();
}
