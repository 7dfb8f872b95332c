// Parts that the library and a recording both show.

import { button, composing, el } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { complain, sentence, state, toast } from "./notices.js";
import { themeButton } from "./theme.js";
import { clock, clocks, length } from "./time.js";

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

/** A match or a citation. `colour` is its speaker's, and the words of `query` are marked. */
export function matchBody(match, query = "", colour = "muted") {
  const strength = `Match strength ${Math.round(100 * match.score)}%`;
  return [
    el(
      "span",
      { class: "match-facts" },
      el("time", {}, match.end - match.start < 2 ? clock(match.start) : clocks(match)),
      el("span", { class: "clipped", style: { color: `var(--${colour})` } }, match.speaker),
      el("span", {
        class: "score",
        role: "img",
        title: strength,
        style: { "--score": match.score },
      }),
    ),
    el("span", { class: "match-text", lang: scriptOf(match.text) }, marked(match.text, query)),
  ];
}

/** Han characters are drawn in Japanese forms on many systems unless their language is given. */
export const scriptOf = (text) =>
  /\p{sc=Han}/u.test(text) && !/\p{sc=Hiragana}/u.test(text) && "zh";

function marked(text, query) {
  const words = (string) => [...new Intl.Segmenter("zh", { granularity: "word" }).segment(string)];
  const telling = ({ segment }) =>
    segment.length > (scriptOf(segment) ? 1 : 3) && !COMMON.test(segment);
  const wanted = new Set(
    words(query.toLowerCase())
      .filter(telling)
      .map(({ segment }) => segment),
  );
  if (!wanted.size) return text;
  return words(text).map(({ segment }) =>
    wanted.has(segment.toLowerCase()) ? el("mark", {}, segment) : segment,
  );
}

const COMMON =
  /^(about|does|from|have|that|their|there|they|this|were|what|when|where|which|with)$/;

/** How far a recording's indexing has come, in words. */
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
