// Line icons on a 24-unit grid.

import { button } from "./dom.js";

const PATHS = {
  back: "M15 5l-7 7 7 7",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clip: "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 20h14",
  close: "M6 6l12 12M18 6L6 18",
  describe: "M5 6h14M5 12h14M5 18h8",
  edit: "M5 19l1-4.5L16 4.5 19.5 8l-10 10zM13.5 7l3.5 3.5",
  fit: "M4 6v12M20 6v12M8 12h8M10 9.5L7.5 12l2.5 2.5M14 9.5l2.5 2.5-2.5 2.5",
  follow: "M12 3v4M12 17v4M3 12h4M17 12h4M12 6a6 6 0 100 12 6 6 0 000-12",
  forward: "M20 5v4.5h-4.5M19.5 9.5A8 8 0 1020 13",
  history: "M4 5v4.5h4.5M4.5 9.5A8 8 0 114 13M12 8v4.5l3 1.8",
  keys: "M3 7h18v11H3zM7 11h.01M12 11h.01M17 11h.01M8 14.5h8",
  lanes: "M4 7h9M16 7h4M4 12h3M10 12h10M4 17h12",
  link: "M10 14l4-4M11 6.5l1-1a4.5 4.5 0 016.5 6.5l-1 1M13 17.5l-1 1A4.5 4.5 0 015.5 12l1-1",
  minus: "M6 12h12",
  moon: "M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5z",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
  person: "M12 4a4 4 0 100 8 4 4 0 000-8M5 20a7 5 0 0114 0",
  play: "M8 5.5v13l11-6.5z",
  plus: "M6 12h12M12 6v12",
  quote: "M10 12H5V7h5v5c0 3-1.5 4.5-4 5M19 12h-5V7h5v5c0 3-1.5 4.5-4 5",
  remove: "M5 7h14M10 7V4.5h4V7M7 7l.8 13h8.4L17 7M10.5 11v5.5M13.5 11v5.5",
  rewind: "M4 5v4.5h4.5M4.5 9.5A8 8 0 114 13",
  search: "M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13M15.5 15.5L20 20",
  sun: "M12 8a4 4 0 100 8 4 4 0 000-8M12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4",
  upload: "M12 16V5M7.5 9.5L12 5l4.5 4.5M5 20h14",
  warning: "M12 4l9 16H3zM12 10.5v4M12 17.2v.01",
  wave: "M4 10.5v3M8 7v10M12 4v16M16 8.5v7M20 10.5v3",
};
const SVG = "http://www.w3.org/2000/svg";

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}

/** A button that shows only an icon. `label` is its name and its tooltip. */
export function iconButton(name, label, onclick, attributes = {}) {
  const named = { class: "quiet round", "aria-label": label, title: label };
  return button(icon(name), onclick, { ...named, ...attributes });
}
