// A zoomable waveform with lanes, a playhead and a selection.
//
// A row is `{label, height, kind}`. The kind is "ruler", "wave" or "lane", or else the row has a
// `paint(painter, row)` of its own. A lane's `items` are `{start, end, label, colour}` in order.
// Events: "select" when `selection` changes, "drop" when a drag of it ends, and "pick" when an
// item is clicked (its `detail`).

import { eachFrame, el, fill, setStyle, setText } from "../dom.js";
import { clamp, clock, clocks } from "../time.js";
import { across, watch } from "./gestures.js";
import { Overview } from "./overview.js";
import { Painter } from "./painting.js";
import { View } from "./view.js";

const REACH = 5; // pixels within which an item or the selection's edge is under the pointer
const LEAD = 0.05; // of the view, kept behind the playhead when playback turns the page
const ZOOM = 2.5; // for each step

export const RULER = { kind: "ruler", label: "", height: 22 };
export const WAVE = { kind: "wave", label: "Audio", height: 64 };

export class Timeline extends EventTarget {
  #canvas = el("canvas");
  #labels = el("div", { class: "timeline-labels", "aria-hidden": "true" });
  #head = el("div", { class: "playhead" });
  #band = el("div", { class: "selection", hidden: true });
  #tip = el("div", { class: "timeline-tip", hidden: true });
  #stage = el("div", { class: "timeline-stage" }, this.#canvas, this.#band, this.#head, this.#tip);
  #rows = [];
  #levels = null;
  #selection = null;
  #width = 0;
  #following = true;
  /** Spans, in order, whose `colour` the waveform takes. */
  tints = [];
  redraw = eachFrame(() => this.#draw());

  /** `signal` ends its listening to the document. */
  constructor(player, signal) {
    super();
    this.player = player;
    this.view = new View(player.duration, this.redraw);
    this.overview = new Overview(this.view);
    this.element = el("div", { class: "timeline" }, this.#labels, this.#stage);
    this.rows = [RULER, WAVE];
    this.#canvas.role = "img";
    watch(this.#stage, this.view, (event) => this.#press(event));
    this.#stage.addEventListener("pointermove", (event) => this.#hover(event));
    this.#stage.addEventListener("pointerleave", () => (this.#tip.hidden = true));
    player.addEventListener("tick", () => this.#follow());
    player.addEventListener("jump", () => this.#keepInView(0.5));
    const refresh = () => {
      this.#width = this.#stage.clientWidth;
      this.overview.draw(this.#levels);
      this.#draw();
    };
    new ResizeObserver(refresh).observe(this.#stage);
    document.addEventListener("theme", refresh, { signal });
  }

  set rows(rows) {
    let top = 0;
    this.#rows = rows.map((row) => ({ ...row, top: (top += row.height) - row.height }));
    setStyle(this.#stage, { height: `${top}px` });
    const label = ({ label, height, items, paint }) =>
      el(
        "div",
        { class: paint ? "own" : items?.length === 0 && "empty", style: { height: `${height}px` } },
        label,
      );
    fill(this.#labels, rows.map(label));
    this.#canvas.ariaLabel = `Timeline: ${rows
      .map((row) => row.label)
      .filter(Boolean)
      .join(", ")}`;
    this.redraw();
  }

  /** A byte for each 25th of a second. */
  set levels(levels) {
    this.#levels = levels;
    this.overview.draw(levels);
    this.redraw();
  }

  get selection() {
    return this.#selection;
  }

  set selection(span) {
    this.#selection = span;
    this.#place();
    this.dispatchEvent(new Event("select"));
  }

  zoom(steps, time) {
    this.view.zoom(ZOOM ** steps, time);
  }

  #draw() {
    if (!this.#width) return;
    const painter = new Painter(this.#canvas, this.view, this.#width, this.#stage.clientHeight);
    for (const row of this.#rows) {
      if (row.paint) row.paint(painter, row);
      else painter[row.kind](row, this.#levels, this.tints);
    }
    this.#following = this.view.covers(this.player.time);
    this.#place();
  }

  #place() {
    const x = (time) => clamp(this.view.share(time), -0.1, 1.1) * this.#width;
    setStyle(this.#head, { transform: `translateX(${x(this.player.time)}px)` });
    this.overview.place(this.player.time);
    this.#band.hidden = !this.#selection;
    if (!this.#selection) return;
    const { start, end } = this.#selection;
    setStyle(this.#band, { left: `${x(start)}px`, width: `${x(end) - x(start)}px` });
  }

  #follow() {
    if (this.#following && this.player.playing) this.#keepInView(LEAD);
    this.#following = this.view.covers(this.player.time);
    this.#place();
  }

  #keepInView(share) {
    if (!this.view.covers(this.player.time)) this.view.place(this.player.time, share);
  }

  #time(event) {
    return this.view.time(across(this.#stage, event));
  }

  /** The row under the pointer, its shortest item there, and the far edge of a held selection. */
  #under(event) {
    const time = this.#time(event);
    const reach = (REACH / this.#width) * this.view.length;
    const y = event.clientY - this.#stage.getBoundingClientRect().top;
    const row = this.#rows.findLast(({ top }) => top <= y);
    const within = (slack) =>
      (row?.items ?? []).filter(({ start, end }) => start - slack <= time && time <= end + slack);
    const shortest = (items) => items.sort((a, b) => a.end - a.start - (b.end - b.start))[0];
    const { start, end } = this.#selection ?? {};
    const far = Math.abs(time - end) < reach ? start : Math.abs(time - start) < reach ? end : null;
    return { time, row, far, item: shortest(within(0)) ?? shortest(within(reach)) };
  }

  #press(pressed) {
    const { time, row, far, item } = this.#under(pressed);
    const click = () => {
      this.selection = null;
      if (item) this.dispatchEvent(new CustomEvent("pick", { detail: item }));
      else this.player.seek(time);
    };
    if (row?.kind === "ruler") {
      return { click, drag: (event) => this.view.place(time, across(this.#stage, event)) };
    }
    const held = far === null ? {} : this.#selection; // Moving an edge keeps what was selected.
    const drag = (event) => {
      const edges = [far ?? time, this.#time(event)];
      this.selection = { ...held, start: Math.min(...edges), end: Math.max(...edges) };
    };
    return { click, drag, drop: () => this.dispatchEvent(new Event("drop")) };
  }

  #hover(event) {
    if (event.pointerType === "touch") return;
    const { time, row, far, item } = this.#under(event);
    const named = item && !event.buttons;
    const cursor = row?.kind === "ruler" ? "grab" : far !== null ? "ew-resize" : item && "pointer";
    setStyle(this.#stage, { cursor: cursor || "" });
    setText(this.#tip, named ? `${clocks(item)}  ${item.label ?? ""}` : clock(time, 1));
    const share = 100 * this.view.share(time);
    setStyle(this.#tip, { left: `${share}%`, translate: `${-share}%` });
    this.#tip.hidden = false;
  }
}
