// The transcript's elements. All of its text is in the page, so the browser can search, copy and
// read it out; `content-visibility` keeps the browser from laying out what is not in sight.

import { arrange, button, el } from "../dom.js";
import { scriptOf } from "../parts.js";
import { clock, indexAt } from "../time.js";

const LONGEST = 35; // seconds of speech, after which a paragraph ends with its sentence
const PAUSE = 4; // seconds of silence that end one
// The browser checks on every frame which chunks are in sight, so they should be few.
const CHUNK = 24; // paragraphs
// For the height of a chunk that has not been laid out yet.
const [SECONDS_A_LINE, LINE, PADDING] = [5.5, 27, 12];

/** Gives the chunks in order. Each sentence gets its `element` and its `paragraph`'s. */
export function paragraphs(recording) {
  const { outline } = recording;
  const groups = [];
  for (const sentence of recording.speech) {
    const section = outline[indexAt(outline, (sentence.start + sentence.end) / 2)];
    const last = groups.at(-1);
    const opens = section !== last?.section;
    const turn = opens || !last || sentence.speaker !== last.sentences[0].speaker;
    const long =
      last &&
      (sentence.start - last.sentences[0].start > LONGEST ||
        sentence.start - last.sentences.at(-1).end > PAUSE);
    if (turn || long) groups.push({ section, opens, turn, sentences: [sentence] });
    else last.sentences.push(sentence);
  }
  const length = Math.ceil(groups.length / CHUNK);
  return Array.from({ length }, (_, n) =>
    chunk(recording, groups.slice(n * CHUNK, (n + 1) * CHUNK)),
  );
}

/**
 * Puts the open editor's `form` after `sentence` in freshly made `chunks`, and gives those. The
 * form cannot leave the page without losing its caret and any text that an input method is
 * composing, so the elements around it stay and take on the content of the fresh ones.
 */
export function keeping(form, sentence, chunks) {
  const [words, paragraph, chunk] = [".words", ".paragraph", ".chunk"].map((s) => form.closest(s));
  const fresh = sentence.paragraph;
  const [freshWords, freshChunk] = [sentence.element.parentNode, fresh.parentNode];
  const swapped = (nodes, old, ...others) => [...nodes].flatMap((n) => (n === old ? others : n));
  arrange(words, swapped(freshWords.childNodes, sentence.element, sentence.element, form));
  arrange(paragraph, swapped(fresh.childNodes, freshWords, words));
  arrange(chunk, swapped(freshChunk.childNodes, fresh, paragraph));
  words.lang = freshWords.lang;
  Object.assign(paragraph, { className: fresh.className, sentences: fresh.sentences });
  paragraph.style.setProperty("--voice", fresh.style.getPropertyValue("--voice"));
  for (const each of fresh.sentences) each.paragraph = paragraph;
  return swapped(chunks, freshChunk, chunk);
}

/** Gives the text near a paragraph its true height, so that a scroll to it is not thrown off. */
export function layOutAround({ parentNode: own }) {
  const near = [own.previousSibling, own, own.nextSibling].filter(Boolean);
  for (const each of near) each.classList.add("laid-out");
  // The browser remembers a height once it has drawn it.
  requestAnimationFrame(() =>
    setTimeout(() => near.forEach((each) => each.classList.remove("laid-out"))),
  );
}

function chunk(recording, groups) {
  const lines = ({ sentences }) =>
    Math.ceil((sentences.at(-1).end - sentences[0].start) / SECONDS_A_LINE);
  const height = groups.reduce((sum, group) => sum + lines(group) * LINE + PADDING, 0);
  const heading = ({ text }) => el("h2", { lang: scriptOf(text) }, text);
  const blocks = groups.map((group) => [
    group.opens && heading(group.section),
    paragraph(recording, group),
  ]);
  return el(
    "div",
    { class: "chunk", style: { "contain-intrinsic-block-size": `auto ${height}px` } },
    blocks,
  );
}

function paragraph(recording, { sentences, turn }) {
  const [{ start, speaker, language }] = sentences;
  const style = { "--voice": `var(--${recording.colourOf(speaker)})` };
  // Thousands of these would trap the Tab key; the keys in shortcuts.js reach the same things.
  const control = (text, act, title) =>
    button(text, null, { class: act, "data-act": act, tabindex: -1, title });
  const margin = el(
    "div",
    { class: "margin" },
    turn && control(speaker ?? "Unknown", "who", `Rename ${speaker ?? "this speaker"}`),
    control(clock(Math.floor(start)), "when", "Play from here"),
  );
  const edit = control("Edit", "edit", "Correct this passage (E, or a double click)");
  const words = el("p", { class: "words", lang: language, dir: "auto" });
  const element = el(
    "div",
    { class: turn ? "paragraph turn" : "paragraph", style },
    margin,
    words,
    edit,
  );
  element.sentences = sentences;
  for (const sentence of sentences) {
    sentence.paragraph = element;
    sentence.element = Object.assign(el("span", {}, sentence.text), { sentence });
    words.append(sentence.element, /[，。、？！；：]$/.test(sentence.text) ? "" : " ");
  }
  return element;
}
