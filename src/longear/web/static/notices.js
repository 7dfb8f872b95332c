// Telling the user things: passing notices, dialogs, and whole-view states.

import { button, el, fill } from "./dom.js";
import { icon, iconButton } from "./icons.js";

const SHOWN = 6000; // milliseconds
const tray = document.body.appendChild(el("div", { class: "toasts", role: "status" }));
let timer = 0;

/** The server's messages are written for a terminal, in lower case. Some begin with a file. */
export const sentence = (text) =>
  `${text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase())}${/[.?]$/.test(text) ? "" : "."}`;

/** `action` is `[label, function]`. Gives the notice, which can be removed. */
export function toast(text, action = null, kind = "") {
  const clear = () => fill(tray);
  const act = action && button(action[0], () => clear() && action[1]());
  fill(
    tray,
    el(
      "div",
      { class: `toast ${kind}` },
      el("span", {}, text),
      act,
      iconButton("close", "Dismiss", clear),
    ),
  );
  clearTimeout(timer);
  if (!kind) timer = setTimeout(clear, SHOWN);
  return tray.firstChild;
}

/** Shows a failure until it is dismissed. A request that was called off is none. */
export function complain(error) {
  return error.name === "AbortError" ? null : toast(sentence(error.message), null, "failure");
}

/** A form's place for what went wrong, and the function that puts a failure there. */
export function problemLine() {
  const line = el("p", { class: "bad problem", role: "alert" });
  return [line, (error) => fill(line, sentence(error.message))];
}

/** Opens a modal dialog, which removes itself when closed. */
export function dialog(title, ...content) {
  const close = iconButton("close", "Close", () => element.close());
  const element = el(
    "dialog",
    {
      "aria-label": title,
      onclose: () => element.remove(),
      onpointerdown: (event) => event.target === element && element.close(),
    },
    el("div", { class: "dialog-body" }, el("header", {}, el("h2", {}, title), close), content),
  );
  document.body.appendChild(element).showModal();
  return element;
}

/** Gives `work` back. Until it ends, the buttons in `box` are off, so nothing is saved twice. */
export function whileBusy(box, work) {
  const [buttons, focused] = [box.querySelectorAll("button:enabled"), document.activeElement];
  for (const each of buttons) each.disabled = true;
  return work.finally(() => {
    for (const each of buttons) each.disabled = false;
    focused.focus();
  });
}

/** What stands in for a view that is empty, waiting or has failed. */
export function state(picture, title, ...content) {
  const failed = picture === "warning";
  return el(
    "div",
    { class: `state ${failed ? "failed" : ""}`, role: failed && "alert" },
    el("div", { class: "state-picture" }, icon(picture)),
    el("h2", {}, title),
    content.map((part) => (typeof part === "string" ? el("p", {}, part) : part)),
  );
}

export const skeleton = (lines) =>
  el(
    "div",
    { class: "skeleton", role: "progressbar", "aria-label": "Loading" },
    Array.from({ length: lines }, () => el("i")),
  );
