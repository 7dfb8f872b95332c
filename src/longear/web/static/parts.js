// Parts that the library and a recording both show.

import { button, composing, el } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { complain, sentence, state, toast } from "./notices.js";
import { themeButton } from "./theme.js";
import { clock, length } from "./time.js";

const CUT = 0.05; // seconds past the end, beyond which damage means that a file was cut off

export const whole = (number) => number.toLocaleString("en");

export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

export function pageButtons(showKeys, signal) {
  return [
    themeButton(signal),
    iconButton("keys", "Keys (?)", showKeys, { class: "quiet round wide-only" }),
  ];
}

/** The box that queries are typed in. `onsubmit` gets its text. */
export function searchBox(label, verb, onsubmit) {
  const input = el("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
    enterkeyhint: "search",
    onkeydown: (event) =>
      event.key === "Escape" && !composing(event) && (event.preventDefault(), input.blur()),
  });
  const submit = el("button", { class: "primary small" }, verb);
  const send = (event) => {
    event.preventDefault();
    onsubmit(input.value.trim());
  };
  const hint = el("kbd", { class: "wide-only", "aria-hidden": "true" }, "/");
  const element = el(
    "form",
    { class: "search", role: "search", onsubmit: send },
    icon("search"),
    input,
    hint,
    submit,
  );
  return { element, input, submit };
}

/** A recording's name, with the folder that tells it from others of that name. */
export const pathOf = ({ folder, name }) => (folder ? `${folder}/${name}` : name);

/** What could not be decoded, in a sentence or two; nothing if the file is whole. */
export function damageText(damage, duration) {
  const seconds = (spans) => length(spans.reduce((sum, { start, end }) => sum + end - start, 0));
  const beyond = ({ end }) => end > duration + CUT;
  const [cut, gaps] = [damage.filter(beyond), damage.filter((span) => !beyond(span))];
  const lost = cut.map(({ end }) => ({ start: duration, end })).slice(-1);
  return [
    cut.length &&
      `The file is cut off at ${clock(duration)}: the last ${seconds(lost)} of ${clock(cut.at(-1).end)} are missing.`,
    gaps.length &&
      `${seconds(gaps)} could not be decoded, ${gaps.length > 1 ? `in ${gaps.length} places from` : "at"} ${clock(gaps[0].start)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Han characters are drawn in Japanese forms on many systems unless their language is given. */
export const scriptOf = (text) =>
  /\p{sc=Han}/u.test(text) && !/\p{sc=Hiragana}/u.test(text) && "zh";

/** How far some work has come, in words. */
export function progressText({ label, share, left }) {
  const done = share === null ? "" : ` ${Math.floor(100 * share)}%`;
  return `${label}${done}${left ? ` · about ${length(Math.max(left, 10))} left` : ""}`;
}

export const failedState = (title, error, retry) =>
  state("warning", title, sentence(error.message), button("Try again", retry));

/** Browsers keep the clipboard from pages that are neither local nor HTTPS. */
export async function copy(text, what) {
  if (!navigator.clipboard) return void prompt(`${what}:`, text);
  await navigator.clipboard.writeText(text).then(() => toast(`${what} copied.`), complain);
}

/**
 * Calls `step` until `signal` ends, and at once when the user comes back to the page.
 * It gives the milliseconds to wait, or nothing to stop.
 */
export function poll(step, signal = new AbortController().signal) {
  let timer = 0;
  const again = async () => {
    const wait = await step();
    clearTimeout(timer);
    if (wait && !signal.aborted && !document.hidden) timer = setTimeout(again, wait);
    if (wait) return;
    document.removeEventListener("visibilitychange", again);
    removeEventListener("focus", again);
  };
  signal.addEventListener("abort", () => clearTimeout(timer));
  document.addEventListener("visibilitychange", again, { signal });
  addEventListener("focus", again, { signal });
  again();
  return again;
}
