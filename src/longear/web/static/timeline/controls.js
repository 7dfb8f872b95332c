// The row above a timeline: the player, the overview, and the buttons that zoom.

import { el } from "../dom.js";
import { iconButton } from "../icons.js";
import { transport } from "../transport.js";

/** `zoom` takes a number of steps inwards. `fit` is `[label, function]`, and `more` are buttons. */
export function controls({ player, overview }, zoom, fit, ...more) {
  const buttons = el(
    "div",
    { class: "zoom", role: "group", "aria-label": "Timeline" },
    iconButton("minus", "Zoom out (−)", () => zoom(-1)),
    iconButton("plus", "Zoom in (+)", () => zoom(1)),
    iconButton("fit", ...fit, { class: "quiet round wide-only" }),
    more,
  );
  return el(
    "div",
    { class: "controls", "data-repeats": true },
    transport(player),
    overview.element,
    buttons,
  );
}
