// A trace drawn on the timeline: a row for each stage, each narrowing out of the one above.
//
//   Section      [==============]
//   Crop        [================]
//                    \      /
//   Answer           [======]

import { calm } from "../dom.js";
import { clamp, overlap } from "../time.js";

const ROW = 20; // pixels
const BAR = 8;
const STAGE = 380; // milliseconds that a stage takes to narrow
const MOST_CROPS = 3; // rows; later crops share the last

/** The timeline's rows for `trace` and the spans that it ended in. */
export function traceRows(trace, answers, label, redraw) {
  const stages = [...searched(trace), { label, spans: answers, final: true }];
  const began = calm() ? -Infinity : performance.now();
  return stages.map((stage, number) => ({
    label: stage.label,
    height: ROW + (stage.final ? 2 : 0),
    items: stage.spans.map((span) => ({ ...span, label: span.text })),
    paint(painter, row) {
      const progress = clamp((performance.now() - began) / STAGE - number, 0, 1);
      if (progress < 1) redraw();
      if (!number) painter.ink("line").fillRect(0, row.top, painter.width, 1);
      if (progress) paintStage(painter, row, stages.slice(0, number + 1), 1 - (1 - progress) ** 3);
    },
  }));
}

function searched(trace) {
  const rounds = (trace?.steps ?? []).map(({ crops }) => crops).filter((crops) => crops.length);
  if (!rounds.length) return [];
  const crops = [...rounds.slice(0, MOST_CROPS - 1), rounds.slice(MOST_CROPS - 1).flat()].filter(
    (spans) => spans.length,
  );
  const stages = crops.map((spans, n) => ({
    label: crops.length > 1 ? `Crop ${n + 1}` : "Crop",
    spans,
  }));
  // A crop may reach a little way into the sections beside its own.
  const holds = (section, crop) =>
    overlap(crop, section) >= Math.min(section.end - section.start, crop.end - crop.start) / 2;
  const chosen = (section) => rounds[0].some((crop) => holds(section, crop));
  return trace.timeline.length
    ? [{ label: "Section", spans: trace.timeline.filter(chosen) }, ...stages]
    : stages;
}

function paintStage(painter, { top }, stages, eased) {
  const [stage, ...above] = stages.toReversed();
  const [y, alpha] = [top + ROW - BAR - 1, stage.final ? 1 : 0.24 + 0.14 * stages.length];
  for (const span of stage.spans) {
    const parents = (above[0]?.spans ?? []).filter((parent) => overlap(parent, span));
    const from = parents.length
      ? {
          start: Math.min(...parents.map((p) => p.start)),
          end: Math.max(...parents.map((p) => p.end)),
        }
      : span;
    const between = (edge) => from[edge] + (span[edge] - from[edge]) * eased;
    const now = { start: between("start"), end: between("end") };
    if (now.end < painter.view.start || now.start > painter.view.end) continue;
    const [left, width] = painter.box(now);
    if (parents.length) {
      const pen = painter.ink("accent", (0.13 * eased) / Math.sqrt(stage.spans.length));
      pen.beginPath();
      for (const [time, height] of [
        [from.start, top - 1],
        [from.end, top - 1],
        [now.end, y],
        [now.start, y],
      ]) {
        pen.lineTo(painter.x(time), height);
      }
      pen.fill();
    }
    const pen = painter.ink("accent", alpha * eased);
    pen.beginPath();
    pen.roundRect(left, y, Math.max(width - 1, 4), BAR, 2);
    pen.fill();
    if (stage.final)
      painter.ink("accent", 0.09 * eased).fillRect(left, 0, Math.max(width - 1, 4), y);
  }
}
