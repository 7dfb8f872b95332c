// Sounds, music, ambience and edits: their list, and the form that corrects one.

import { button, el, fill } from "../dom.js";
import { iconButton } from "../icons.js";
import { dialog, problemLine, state } from "../notices.js";
import { clock, length, parseTime } from "../time.js";
import { TRACKS } from "./model.js";

const AT_A_TIME = 200; // rows

export function eventsPanel({ recording, deck }) {
  const panel = el("div");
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
    const more =
      events.length > most &&
      button("Show more", () => show((most += AT_A_TIME)), { class: "small" });
    const none = state("wave", "No events were heard", "To add one, drag a span on the timeline.");
    fill(
      panel,
      events.length ? [el("ol", { class: "entries" }, events.slice(0, most).map(row)), more] : none,
    );
  };
  recording.addEventListener("change", show);
  show();
  return panel;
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
    recording
      .correct("event", { track: track.value, old, new: made }, done)
      .then(() => box.close(), refused);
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
