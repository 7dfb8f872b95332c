// Matches, citations and answers, as the library and a recording both show them.

import { get } from "./api.js";
import { el, fill, setText } from "./dom.js";
import { recordingLink } from "./links.js";
import { sentence, skeleton } from "./notices.js";
import { pathOf, poll, progressText, scriptOf } from "./parts.js";
import { clock, clocks } from "./time.js";

const LOOK_AGAIN = 700; // milliseconds between looks at a slow request's progress
const COMMON =
  /^(about|does|from|have|that|their|there|they|this|were|what|when|where|which|with)$/;

export const isQuestion = (text) => /[?？]\s*$/.test(text);

export const answerText = (text) => el("p", { class: "answer", lang: scriptOf(text) }, text);

/** What the search says of itself, such as that there are more matches. */
export const noteLines = (notes = []) =>
  notes.map((note) => el("p", { class: "note" }, sentence(note)));

/** The words of `query` are marked, and `colourOf` gives a speaker's colour. */
export function matchBody(match, query = "", colourOf = () => "muted") {
  const { start, end, score, turns, near_miss: nearMiss } = match;
  const who = (speaker) =>
    el("b", { class: "clipped", style: { color: `var(--${colourOf(speaker)})` } }, speaker);
  const said = ({ text }, ...lead) =>
    el("span", { class: "match-text", lang: scriptOf(text) }, lead, marked(text, query));
  const title = `Match strength ${Math.round(100 * score)}%`;
  return [
    el(
      "span",
      { class: "match-facts" },
      el("time", {}, end - start < 2 ? clock(Math.floor(start)) : clocks(match)),
      !turns?.length && who(match.speaker),
      nearMiss && el("span", { class: "near-miss" }, "Near miss"),
      score >= 0 && el("span", { class: "score", role: "img", title, style: { "--score": score } }),
    ),
    turns?.length ? turns.map((turn) => said(turn, who(turn.speaker), " ")) : said(match),
  ];
}

/** A match in another recording, which it opens. */
export const matchLink = (match, query = "") =>
  el(
    "a",
    { class: "match", href: recordingLink(match.id, match) },
    el("span", { class: "match-file", lang: scriptOf(match.name) }, pathOf(match)),
    matchBody(match, query),
  );

/**
 * What stands in for a slow reply. A request that is given `task` reports its
 * progress there, until `signal` ends or the element leaves the page.
 */
export function awaiting(signal, placeholder = skeleton(6)) {
  const task = Math.random().toString(36).slice(2);
  const [bar, words] = [el("progress", { "aria-label": "Progress" }), el("p", { class: "muted" })];
  const element = el("div", { class: "awaiting" }, placeholder);
  const look = async () => {
    if (!element.isConnected) return 0;
    const progress = await get(`/api/tasks/${task}`, signal).catch(() => null);
    if (Number.isFinite(progress?.share)) {
      if (!bar.isConnected) fill(element, words, bar);
      bar.value = progress.share;
      setText(words, progressText(progress));
    }
    return LOOK_AGAIN;
  };
  setTimeout(() => poll(look, signal), LOOK_AGAIN);
  return { element, task };
}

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
