// Keyboard control, and the list that `?` shows.

import { composing, el } from "./dom.js";
import { dialog } from "./notices.js";
import { toggleTheme } from "./theme.js";

const NAMES = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};
// The keys that a focused control needs for itself.
const OWN_KEYS = [
  ["input:not([type=checkbox]), textarea", /./],
  ["[type=checkbox]", /^Space$/],
  ["select", /^(↑|↓|Space|Enter)$/],
  ["[role=tab]", /^(←|→|Space|Enter)$/],
  [":is(button, a, summary):focus-visible", /^(Space|Enter)$/],
];

/**
 * `groups` maps a heading to its rows, `[what it does, {key: action}]`. A key is written as the
 * list shows it: "K", "Shift ←", "Ctrl Z". Gives the function that opens the list.
 */
export function bindKeys(groups, signal) {
  const show = () => dialog("Keys", el("div", { class: "keys" }, Object.entries(all).map(group)));
  const anywhere = [
    ["Light or dark", { T: toggleTheme }],
    ["This list", { "?": show }],
  ];
  const all = { ...groups, Page: [...(groups.Page ?? []), ...anywhere] };
  const actions = Object.assign(
    {},
    ...Object.values(all)
      .flat()
      .map(([, keys]) => keys),
  );
  let clicked = null; // Space after a click should play, and not press that button again.
  const onclick = (event) => (clicked = event.detail ? document.activeElement : null);
  const onkeydown = (event) => {
    const name = nameOf(event);
    if (name.endsWith("Tab")) clicked = null;
    if (!Object.hasOwn(actions, name) || event.defaultPrevented || composing(event)) return;
    if (document.querySelector("dialog[open]")) return;
    const { target } = event;
    const taken = OWN_KEYS.some(([selector, keys]) => target.matches(selector) && keys.test(name));
    if (taken && !(target === clicked && target.matches("button, a, [type=checkbox]"))) return;
    event.preventDefault();
    if (taken) target.blur(); // or it would now show a focus ring
    actions[name]();
  };
  document.addEventListener("click", onclick, { signal, capture: true });
  document.addEventListener("keydown", onkeydown, { signal });
  return show;
}

function nameOf({ key = "", ctrlKey, metaKey, altKey, shiftKey }) {
  const shifted = shiftKey && (key.length > 1 || /[a-z]/i.test(key)); // "?" is its own key
  const name = NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shifted && "Shift", name]
    .filter(Boolean)
    .join(" ");
}

function group([heading, rows]) {
  const row = ([what, keys]) => [
    el("dt", {}, what),
    el(
      "dd",
      {},
      Object.keys(keys).map((key) => el("kbd", {}, key)),
    ),
  ];
  return el("section", {}, el("h3", {}, heading), el("dl", {}, rows.map(row)));
}
