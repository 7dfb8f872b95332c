// A span's two times: typed, nudged, or taken from the playhead. One edge is active at a time.

import { button, composing, el, fill, setText } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { clamp, clock, parseTime } from "../time.js";

export const STEP = 0.1; // seconds
const SHORTEST = 0.01; // seconds; an edge stops this far from the other
const SETTLE = 250; // milliseconds after the last nudge, when the edge is played

export class Edges {
  #held = "start";
  #parts = {};
  #timer = 0;
  #problem = el("p", { class: "bad mistyped", role: "alert" });
  #length = el("span", { class: "muted clock" });

  /** `editor` has the `draft`, takes a `change` to it, and has the `stage` that plays it. */
  constructor(editor) {
    this.editor = editor;
    const whole = button([icon("play"), "Span", this.#length], () => editor.stage.play(), {
      class: "quiet",
      title: "Play the span (P)",
    });
    this.element = el(
      "div",
      { class: "edges", "data-repeats": true },
      this.#group("start", "Start", "S"),
      whole,
      this.#group("end", "End", "D"),
      this.#problem,
    );
  }

  clear() {
    fill(this.#problem);
  }

  show() {
    const { draft, label } = this.editor;
    for (const [edge, { group, input }] of Object.entries(this.#parts)) {
      if (input !== document.activeElement) input.value = clock(draft[edge], 2);
      group.hidden = label.kind === "question";
      group.classList.toggle("held", edge === this.#held);
      group.classList.toggle("moved", draft[edge] !== label[edge]);
    }
    setText(this.#length, `${(draft.end - draft.start).toFixed(1)} s`);
  }

  /** Makes an edge the active one, and plays it. */
  hear(edge, outside = false) {
    this.editor.commit();
    clearTimeout(this.#timer); // or a nudge of the other edge would make that one active again
    this.#held = edge;
    this.show();
    this.editor.stage.playEdge(edge, outside);
  }

  nudge(seconds, edge = this.#held) {
    this.move(edge, this.editor.draft[edge] + seconds);
    const { label } = this.editor;
    this.#timer = setTimeout(() => this.editor.label === label && this.hear(edge), SETTLE);
  }

  /** An edge that is put beyond the other takes that along, so a span can be moved anywhere. */
  move(edge, time) {
    const { draft, duration, label } = this.editor;
    clearTimeout(this.#timer);
    this.clear();
    if (label.kind === "question") return;
    const length = Math.max(draft.end - draft.start, STEP);
    this.#held = edge;
    if (edge === "start") {
      const start = clamp(time, 0, duration - SHORTEST);
      this.editor.change({
        start,
        end: start < draft.end ? draft.end : Math.min(start + length, duration),
      });
    } else {
      const end = clamp(time, SHORTEST, duration);
      this.editor.change({
        end,
        start: end > draft.start ? draft.start : Math.max(end - length, 0),
      });
    }
  }

  #group(edge, name, key) {
    const typed = () => {
      const time = parseTime(input.value);
      if (Number.isNaN(time)) {
        const kept = `The ${edge} stays at ${clock(this.editor.draft[edge], 2)}.`;
        return fill(this.#problem, `“${input.value}” is not a time such as 12:30.5. ${kept}`);
      }
      this.move(edge, time);
      this.editor.commit();
    };
    const onkeydown = (event) =>
      ["Enter", "Escape"].includes(event.key) && !composing(event) && input.blur();
    const input = el("input", {
      class: "clock",
      "aria-label": name,
      autocomplete: "off",
      onchange: typed,
      onblur: () => this.editor.label && this.show(),
      onkeydown,
    });
    const group = el(
      "div",
      { class: "edge", role: "group", "aria-label": `${name} edge` },
      button([name, el("kbd", { class: "wide-only" }, key)], () => this.hear(edge), {
        class: "quiet",
        title: `Play the ${edge} (${key})`,
      }),
      iconButton("minus", `${name} earlier`, () => this.nudge(-STEP, edge)),
      input,
      iconButton("plus", `${name} later`, () => this.nudge(STEP, edge)),
    );
    this.#parts[edge] = { group, input };
    return group;
  }
}
