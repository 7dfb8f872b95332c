// The list of labels, with its filters and progress. Only the rows in sight exist.
// Event: "open" when `current` changes; it is null once nothing is left to judge.

import { composing, eachFrame, el, fill, setStyle, setText } from "../dom.js";
import { icon } from "../icons.js";
import { scriptOf, whole } from "../parts.js";
import { clamp, clock } from "../time.js";
import { same } from "./session.js";
import { KINDS, tint } from "./kinds.js";

const ROW = 52; // pixels, as in queue.css
const SPARE = 4; // rows drawn beyond each end

export class Queue extends EventTarget {
  /** What the filters let through when they were last set. A row stays after it is judged. */
  shown = [];
  current = null;
  #rows = el("div", { class: "queue-rows", role: "listbox", "aria-label": "Labels" });
  #list = el(
    "div",
    { class: "queue-list", tabindex: -1, onscroll: eachFrame(() => this.#draw()) },
    this.#rows,
  );
  #bar = el("progress", { "aria-label": "Judged" });
  #done = el("strong");
  #left = el("span", { class: "muted" });

  constructor(session) {
    super();
    this.session = session;
    const decided = (decision) => (label) => session.latest.get(label.key)?.decision === decision;
    const outcome = (state) => (label) => session.others[label.key]?.state === state;
    const open = (label) => !session.latest.has(label.key);
    this.states = {
      ...(session.settling && { Disputed: outcome("disputed"), Verified: outcome("verified") }),
      "To do": open,
      Flagged: (label) => label.flags.length > 0,
      Accepted: decided("accept"),
      Rejected: decided("reject"),
      Everything: () => true,
    };
    const held = (field) => new Set(session.labels.map((label) => label[field]));
    const [kinds, recordings] = [held("kind"), held("recording")];
    this.state = this.#select(
      "Show",
      Object.keys(this.states).map((name) => [name, name]),
    );
    this.kind = this.#select("Kind", [
      ["", "All kinds"],
      ...Object.keys(KINDS)
        .filter((kind) => kinds.has(kind))
        .map((kind) => [kind, KINDS[kind].name]),
    ]);
    this.recording = this.#select("Recording", [
      ["", "All recordings"],
      ...[...recordings].sort().map((name) => [name, session.recordings[name].source]),
    ]);
    this.search = el("input", {
      type: "search",
      placeholder: "Words (/)",
      "aria-label": "Filter by words",
      oninput: (event) => event.isComposing || this.filter(),
      oncompositionend: () => this.filter(),
      onkeydown: (event) =>
        ["Enter", "Escape"].includes(event.key) && !composing(event) && this.search.blur(),
    });
    this.element = el(
      "aside",
      { class: "queue", "aria-label": "Queue" },
      el("div", { class: "queue-progress" }, el("p", {}, this.#done, this.#left), this.#bar),
      el("div", { class: "queue-filters" }, this.state, this.kind, this.recording, this.search),
      this.#list,
    );
    session.addEventListener("change", () => this.#update());
    session.addEventListener("refresh", () => this.#admit());
    new ResizeObserver(() => this.#draw()).observe(this.#list);
  }

  get narrowed() {
    return Boolean(this.kind.value || this.recording.value || this.search.value);
  }

  filter() {
    const [kind, recording, words] = [
      this.kind.value,
      this.recording.value,
      this.search.value.trim().toLowerCase(),
    ];
    this.scope = this.session.labels.filter(
      (label) =>
        (!kind || label.kind === kind) &&
        (!recording || label.recording === recording) &&
        (!words || this.#texts(label).some((text) => text?.toLowerCase().includes(words))),
    );
    this.shown = this.scope.filter(this.states[this.state.value]);
    setStyle(this.#rows, { height: `${this.shown.length * ROW}px` });
    this.open(
      this.shown.find((label) => !this.session.latest.has(label.key)) ?? this.shown[0] ?? null,
      false,
    );
    this.#update();
  }

  /** Clears every filter but the state, which is set. */
  reset(state) {
    this.state.value = state;
    this.kind.value = this.recording.value = this.search.value = "";
    this.filter();
  }

  open(label, play = true) {
    this.current = label;
    const top = this.shown.indexOf(label) * ROW;
    const lowest = top + 3 * ROW - this.#list.clientHeight;
    if (label && top >= 0) this.#list.scrollTop = clamp(this.#list.scrollTop, lowest, top);
    this.#draw();
    this.dispatchEvent(new CustomEvent("open", { detail: { play } }));
  }

  step(by) {
    const place = this.current ? this.shown.indexOf(this.current) : this.shown.length;
    if (this.shown[place + by]) this.open(this.shown[place + by]);
  }

  /** Goes to the next label without a verdict, coming round to those that were skipped. */
  advance() {
    const place = this.shown.indexOf(this.current);
    const open = (label) => !this.session.latest.has(label.key);
    const revisiting = ["Accepted", "Rejected"].includes(this.state.value);
    const next = this.shown.find((label, at) => at > place && (revisiting || open(label)));
    this.open(next ?? this.shown.find(open) ?? null);
  }

  /** As it was proposed, as it was judged, and as it is being edited. */
  #texts({ key, text }) {
    const { latest, drafts } = this.session;
    return [text, latest.get(key)?.content.text, drafts.get(key)?.text];
  }

  /** Adds the rows that have come to pass the filters, such as a new dispute. None is taken away. */
  #admit() {
    const [before, passes] = [new Set(this.shown), this.states[this.state.value]];
    this.shown = this.scope.filter((label) => before.has(label) || passes(label));
    setStyle(this.#rows, { height: `${this.shown.length * ROW}px` });
    if (!this.current)
      this.open(this.shown.find((label) => !this.session.latest.has(label.key)) ?? null, false);
    this.#update();
  }

  #select(name, options) {
    const onchange = () => {
      this.filter();
      if (pointed) select.blur(); // so that the arrows are shortcuts again
    };
    let pointed = false;
    const watchers = { onpointerdown: () => (pointed = true), onkeydown: () => (pointed = false) };
    const select = el(
      "select",
      { "aria-label": name, onchange, ...watchers },
      options.map(([value, text]) => el("option", { value }, text)),
    );
    return select;
  }

  #update() {
    const counted = this.session.settling ? this.shown : this.scope;
    const open = counted.filter((label) => !this.session.latest.has(label.key));
    const [flagged, done] = [
      open.filter((label) => label.flags.length).length,
      counted.length - open.length,
    ];
    setText(
      this.#done,
      `${whole(done)} of ${whole(counted.length)} ${this.session.settling ? "ruled on" : "judged"}`,
    );
    setText(this.#left, flagged ? `${whole(flagged)} flagged left` : "");
    Object.assign(this.#bar, { max: counted.length || 1, value: done });
    this.#draw();
  }

  #draw() {
    const first = Math.max(Math.floor(this.#list.scrollTop / ROW) - SPARE, 0);
    const inSight = this.shown.slice(
      first,
      first + Math.ceil(this.#list.clientHeight / ROW) + 2 * SPARE,
    );
    fill(
      this.#rows,
      inSight.map((label, at) => this.#row(label, first + at)),
    );
  }

  #row(label, place) {
    const verdict = this.session.latest.get(label.key);
    const accepted = verdict?.decision === "accept";
    const { start, text } = accepted ? verdict.content : label;
    const worst = label.flags.some((flag) => flag.impossible) ? "impossible" : "doubtful";
    const [mark, picture] = verdict
      ? [accepted ? "accepted" : "rejected", accepted ? "check" : "close"]
      : label.flags.length
        ? [worst, "warning"]
        : ["open"];
    return el(
      "div",
      {
        class: `queue-row ${mark}`,
        role: "option",
        "aria-selected": String(label === this.current),
        "aria-posinset": place + 1,
        "aria-setsize": this.shown.length,
        style: { top: `${place * ROW}px`, ...tint(label.kind) },
        onclick: () => this.open(label),
      },
      el(
        "span",
        { class: "queue-mark", role: "img", "aria-label": mark },
        picture && icon(picture),
      ),
      el("span", { class: "queue-text clipped", lang: scriptOf(text) }, text),
      el(
        "span",
        { class: "queue-facts" },
        el("b", {}, KINDS[label.kind].name),
        el("time", {}, clock(Math.max(start, 0))),
        el("span", { class: "clipped" }, this.session.recordings[label.recording].source),
        accepted && !same(verdict.content, label) && el("i", {}, "edited"),
      ),
    );
  }
}
