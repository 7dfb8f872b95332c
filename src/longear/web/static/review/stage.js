// One recording's player and timeline, set on a label. Events: "span" when the span is dragged,
// "heard", "annotated" once `entries` is known, and "failure" when the audio cannot be had (see `error`).

import { bytes, get } from "../api.js";
import { el } from "../dom.js";
import { Player } from "../player.js";
import { clamp, overlap } from "../time.js";
import { controls } from "../timeline/controls.js";
import { RULER, Timeline, WAVE } from "../timeline/timeline.js";
import { KINDS } from "./kinds.js";

const CONTEXT = 3; // seconds, at least, that are shown on each side of a span
const EDGE = 1.5; // seconds played of an edge
const AUDIBLE = 0.25; // seconds, or half of a briefer span, that count as having heard it
const LANE = 22; // pixels
const cramped = matchMedia("(max-width: 820px), (max-height: 700px)");

export class Stage extends EventTarget {
  entries = [];
  error = null;
  /** Whether any of the span has been played since `show`. */
  heard = false;
  #life = new AbortController();
  #span = null;
  #from = 0; // where playback last started
  #extra = [];
  #label = null;

  constructor(name, duration) {
    super();
    const url = `/api/recordings/${encodeURIComponent(name)}`;
    const { signal } = this.#life;
    const player = new Player(`${url}/audio`, duration);
    const timeline = new Timeline(player, signal);
    Object.assign(this, { name, player, timeline });
    const above = controls(timeline, (steps) => this.zoom(steps), [
      "Fit the span (0)",
      () => this.frame(),
    ]);
    const waiting = el("p", { class: "stage-waiting muted", role: "status" }, "Reading the audio…");
    this.element = el("div", { class: "stage" }, above, timeline.element, waiting);

    const fail = (error) => {
      if (signal.aborted) return;
      this.error ??= error;
      this.dispatchEvent(new Event("failure"));
    };
    const drawn = bytes(`${url}/waveform`, signal).then(
      (levels) => ((timeline.levels = levels), waiting.remove()),
      fail,
    );
    get(`${url}/annotation`, signal).then(({ entries }) => this.#annotate(entries), fail);
    // The waveform's request fails with the cause, which an audio element is never told.
    player.addEventListener("failure", () =>
      drawn.then(() => fail(new Error("the audio stopped; check that longear is still running"))),
    );
    player.addEventListener("jump", () => (this.#from = player.time));
    player.addEventListener("tick", () => this.#listen());
    timeline.addEventListener("select", () => this.#selected());
    timeline.addEventListener("pick", ({ detail }) => player.play(detail.start, detail.end));
  }

  show(label, span, play) {
    [this.#label, this.heard] = [label, false];
    this.element.classList.toggle("fixed", label.kind === "question");
    this.span = span;
    if (play) this.play();
    else {
      this.player.pause();
      this.player.seek(span.start);
    }
    this.frame();
  }

  /** More lanes above the annotation's, each `[name, items]`. */
  set lanes(lanes) {
    this.#extra = lanes;
    this.#lay();
  }

  set span({ start, end }) {
    this.#span = { start, end };
    this.timeline.tints = [{ start, end, colour: "focus" }];
    this.timeline.selection = this.#span;
    this.timeline.redraw();
  }

  frame() {
    const { start, end } = this.#span;
    this.timeline.view.frame({ start: start - CONTEXT, end: end + CONTEXT });
  }

  zoom(steps) {
    this.timeline.zoom(steps, this.player.time);
  }

  play() {
    this.player.play(this.#span.start, this.#span.end);
  }

  /** Plays the moment just inside an edge or, to hear what is cut off, just outside it. */
  playEdge(edge, outside = false) {
    const time = this.#span[edge];
    const reach = outside ? EDGE : Math.min(EDGE, this.#span.end - this.#span.start);
    if ((edge === "start") === outside) this.player.play(Math.max(time - reach, 0), time);
    else this.player.play(time, time + reach);
  }

  close() {
    this.#life.abort();
    this.player.close();
  }

  #listen() {
    if (this.heard || !this.#span) return;
    const played = overlap({ start: this.#from, end: this.player.time }, this.#span);
    if (played <= Math.min(AUDIBLE, (this.#span.end - this.#span.start) / 2)) return;
    this.heard = true;
    this.dispatchEvent(new Event("heard"));
  }

  #selected() {
    const { selection } = this.timeline;
    if (selection === this.#span) return;
    if (!selection || this.#label.kind === "question") this.timeline.selection = this.#span;
    else {
      const within = (time) => clamp(time, 0, this.player.duration);
      this.dispatchEvent(
        new CustomEvent("span", {
          detail: { start: within(selection.start), end: within(selection.end) },
        }),
      );
    }
  }

  #annotate(entries) {
    const forwards = ({ start, end }) => ({
      start: Math.max(Math.min(start, end), 0),
      end: Math.max(start, end, 0),
    });
    this.entries = entries.map((entry) => ({ ...entry, ...forwards(entry) }));
    this.#lay();
    this.dispatchEvent(new Event("annotated"));
  }

  #lay() {
    const lane = ([label, items]) => ({ kind: "lane", label, height: LANE, items });
    const item = (entry) => ({
      ...entry,
      label: entry.text,
      colour: KINDS[entry.kind].colour,
      brief: entry.kind !== "speech",
    });
    const tracks = Object.entries(KINDS)
      .filter(([kind]) => kind !== "DAC" || this.#label.kind === "DAC")
      .map(([kind, { lane }]) => [
        lane,
        this.entries.filter((entry) => entry.kind === kind).map(item),
      ])
      .filter(([, items]) => items.length);
    this.timeline.rows = [
      RULER,
      { ...WAVE, height: cramped.matches ? 64 : 96 },
      ...[...this.#extra, ...tracks].map(lane),
    ];
  }
}
