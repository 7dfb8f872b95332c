// Drawing a timeline's rows on a canvas. A row is `{top, height}` and, for a lane, its `items`.

import { colour } from "../theme.js";
import { clock, indexAt } from "../time.js";

const LEVEL_RATE = 25; // values a second; see library/waveform.py
const BAR = 3; // pixels from one of the waveform's bars to the next
const NARROWEST = 2; // pixels, so that a cough in ten hours can be seen
const LABEL_ROOM = 90; // pixels between the ruler's labels
// Seconds between labels, each with the number of ticks that divide it well.
const STEPS = [
  [1, 5],
  [2, 4],
  [5, 5],
  [10, 5],
  [15, 3],
  [30, 6],
  [60, 6],
  [120, 4],
  [300, 5],
  [600, 5],
  [900, 3],
  [1800, 6],
  [3600, 6],
  [7200, 4],
  [21600, 6],
  [86400, 4],
];

export class Painter {
  /** Clears `canvas`, and sizes it for the screen. */
  constructor(canvas, view, width, height) {
    const scale = devicePixelRatio;
    const size = [Math.round(width * scale), Math.round(height * scale)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    Object.assign(this, { view, width, pen: canvas.getContext("2d") });
    this.pen.reset();
    this.pen.scale(scale, scale);
    this.pen.font = `500 11px ${getComputedStyle(canvas).fontFamily}`;
    this.pen.textBaseline = "middle";
  }

  x(time) {
    return this.view.share(time) * this.width;
  }

  /** A span's left edge and width, kept near the canvas so that labels stay in sight. */
  box({ start, end }) {
    const left = Math.max(this.x(start), -4);
    return [left, Math.max(Math.min(this.x(end), this.width + 4) - left, NARROWEST)];
  }

  ink(name, alpha = 1) {
    this.pen.fillStyle = colour(name);
    this.pen.globalAlpha = alpha;
    return this.pen;
  }

  ruler({ top, height }) {
    const least = (LABEL_ROOM / this.width) * this.view.length;
    const [step, ticks] = STEPS.find(([seconds]) => seconds >= least) ?? STEPS.at(-1);
    const small = step / ticks;
    for (let n = Math.floor(this.view.start / step) * ticks; n * small <= this.view.end; n++) {
      const x = Math.round(this.x(n * small));
      const tall = n % ticks ? 3 : height - 5;
      this.ink("line-strong").fillRect(x, top + height - tall, 1, tall);
      if (n % ticks || x < 0 || x > this.width - 48) continue;
      this.ink("muted").fillText(clock(n * small), x + 5, top + height / 2 - 1);
    }
  }

  /** Bars of mean level over paler ones of peak level, each tinted as the `tints` span under it. */
  wave({ top, height }, levels, tints = []) {
    const middle = top + height / 2;
    if (!levels) return this.ink("line").fillRect(0, middle, this.width, 1);
    // Bars stand on a grid in time and not on the screen, or they would shimmer in a pan.
    const step = (BAR / this.width) * this.view.length;
    for (let n = Math.floor(this.view.start / step); n * step < this.view.end; n++) {
      const [mean, peak] = measure(levels, n * step * LEVEL_RATE, (n + 1) * step * LEVEL_RATE);
      const time = (n + 0.5) * step;
      const tint = tints[indexAt(tints, time)];
      const name = tint && time < tint.end + step ? tint.colour : "wave";
      const x = Math.round(this.x(n * step));
      for (const [level, alpha] of [
        [peak, 0.3],
        [mean, 0.85],
      ]) {
        const tall = Math.max((level / 255) * (height - 6), 1);
        this.ink(name, alpha).fillRect(x, middle - tall / 2, BAR - 1, tall);
      }
    }
  }

  /** A `solid` lane is one of many short turns, which edges and a least width would blur. */
  lane({ top, height, items, solid }) {
    const shown = items.filter(
      (item) => item.end >= this.view.start && item.start <= this.view.end,
    );
    const boxes = shown.map((item) => this.box(item));
    let written = -Infinity;
    this.ink("line", 0.6).fillRect(0, top, this.width, 1);
    shown.forEach((item, n) => {
      const [left, width] = boxes[n];
      const [y, tall] = [top + 3, height - 5];
      // An event's label goes beside it if it does not fit within.
      const beside =
        item.brief && (width < 30 || width < this.pen.measureText(item.label).width + 12);
      if (solid)
        this.ink(item.colour, 0.4).fillRect(
          left,
          y,
          Math.min(this.x(item.end) - left, width),
          tall,
        );
      else if (beside || width < 8) this.ink(item.colour, 0.7).fillRect(left, y, width, tall);
      else {
        this.ink(item.colour, 0.17).fillRect(left, y, width - 1, tall);
        this.ink(item.colour).fillRect(left, y, 2, tall);
      }
      const room = (boxes[n + 1]?.[0] ?? this.width) - left;
      const [x, most] = beside ? [left + width + 4, room - width - 8] : [left + 7, width - 12];
      if (x >= written)
        written = x + this.text(item.label, Math.max(x, 4), y + tall / 2 + 0.5, most);
    });
  }

  /** Writes as much of `text` as fits in `most` pixels, and gives the width that it took. */
  text(text, x, y, most, name = "ink") {
    if (most < 24 || !text) return 0;
    const full = this.pen.measureText(text).width;
    const letters = [...text];
    const fits = Math.floor((letters.length * (most - 14)) / full);
    if (full > most && fits < 6) return 0;
    this.ink(name).fillText(full > most ? `${letters.slice(0, fits).join("")}…` : text, x, y, most);
    return Math.min(full, most);
  }
}

/** The mean and the peak between two places in `levels`; a line is drawn between far values. */
function measure(levels, from, to) {
  if (to - from < 1) {
    const place = Math.max((from + to - 1) / 2, 0);
    const [before, after = before] = levels.subarray(place, place + 2);
    const level = before + (after - before) * (place % 1) || 0;
    return [level, level];
  }
  let [sum, peak] = [0, 0];
  const [first, stop] = [Math.floor(from), Math.min(Math.floor(to), levels.length)];
  for (let n = first; n < stop; n++) {
    sum += levels[n];
    if (levels[n] > peak) peak = levels[n];
  }
  return [sum / (stop - first) || 0, peak];
}
