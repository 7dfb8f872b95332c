// The panel that shows what came of a query. It asks again whenever the recording is corrected.

import { button, el, fill } from "../dom.js";
import { iconButton } from "../icons.js";
import { answerText, awaiting, matchBody, matchLink, noteLines } from "../matches.js";
import { state } from "../notices.js";
import { count, failedState, scriptOf } from "../parts.js";
import { clocks, overlap } from "../time.js";
import { showMatchExports } from "./exports.js";
import { traceRows } from "./trace.js";

export class Results {
  element = el("div", { class: "results", "aria-live": "polite" });
  #body = el("div", { class: "results" });
  #running = null;
  #query = null;
  #cards = [];
  #current = null; // the match that was last played

  /** `idle` gives what the panel holds while there is no query. */
  constructor(page, idle) {
    Object.assign(this, { page, idle });
    page.recording.addEventListener("correction", () => this.#query && this.#ask(true));
    page.signal.addEventListener("abort", () => this.#running?.abort());
    this.clear();
  }

  /**
   * `query(signal, task)` gives `{answer, matches, trace, notes}`, with the `words` to mark, what
   * to say if there are `none`, an `other` way to ask, and the `noun` for a match.
   */
  show(verb, subject, query) {
    [this.#query, this.#current] = [query, null];
    const title = el(
      "h2",
      { lang: scriptOf(subject) },
      el("span", { class: "eyebrow" }, verb),
      subject,
    );
    const close = iconButton("close", "Clear the results (Esc)", () => this.clear());
    fill(this.element, el("header", {}, title, close), this.#body);
    this.page.tabs.open("Results");
    this.#ask();
  }

  /** Plays the next result, or the one before. */
  step(by) {
    const current = this.#cards.findIndex((card) => card.ariaCurrent);
    const card = this.#cards.at(
      current < 0 ? Math.min(by, 0) : (current + by) % this.#cards.length,
    );
    card?.click();
    card?.scrollIntoView({ block: "nearest" });
  }

  clear() {
    this.#running?.abort();
    this.#query = null;
    this.#mark([], []);
    fill(this.element, this.idle());
  }

  /** Asked `again`, the old results stay in sight, dimmed, until the new ones are there. */
  async #ask(again = false) {
    this.#running?.abort();
    const { signal } = (this.#running = new AbortController());
    const { element, task } = awaiting(signal);
    if (!again) {
      this.#mark([], []);
      fill(this.#body, element);
    }
    this.#body.ariaBusy = again;
    const found = await this.#query(signal, task).catch((error) => error);
    if (signal.aborted) return;
    this.#body.ariaBusy = false;
    const focused = this.#cards.indexOf(document.activeElement);
    if (found instanceof Error)
      fill(
        this.#body,
        failedState("That did not work", found, () => this.#ask()),
      );
    else fill(this.#body, this.#present(found, again));
    if (focused >= 0) (this.#cards[focused] ?? this.#cards.at(-1))?.focus({ preventScroll: true });
  }

  #present({ answer, matches, trace, notes = [], words, none, other, noun = "result" }, again) {
    const { recording, timeline } = this.page;
    if (!matches) return answerText(answer);
    const own = matches.filter(({ id }) => !id || id === recording.id);
    const scored = own.filter(({ score }) => score >= 0); // A summary's points are no matches.
    const rows = traceRows(trace, own, trace ? "Answer" : "Results", timeline.redraw);
    this.#mark(scored, rows);
    if (!again && own.some(({ start }) => !timeline.view.covers(start))) timeline.view.reset();
    const cards = matches.map((match) =>
      el("li", {}, own.includes(match) ? this.#card(match, words) : matchLink(match)),
    );
    const missed = !matches.length && none;
    const tally = el(
      "p",
      { class: "muted spacer" },
      matches.length ? count(matches.length, noun) : "",
    );
    return [
      answer && answerText(answer),
      missed
        ? state("search", "Not found", ...(notes.length ? noteLines(notes) : [none[0]]), none[1])
        : noteLines(notes),
      el(
        "div",
        { class: "actions" },
        tally,
        words && own.length > 0
          ? button("Export matches", () => showMatchExports(recording, own), {
              class: "quiet small muted",
            })
          : null,
        other ? button(...other, { class: "quiet small muted" }) : null,
      ),
      el("ol", { class: "matches" }, cards),
      trace?.steps.length > 0 && this.#steps(trace),
    ];
  }

  /** A click plays the match and selects it, so that it can be quoted, saved or marked. */
  #card(match, words) {
    const { recording, timeline, player } = this.page;
    const play = () => {
      for (const other of this.#cards) other.ariaCurrent = other === card ? "true" : null;
      this.#current = match;
      timeline.selection = { start: match.start, end: match.end };
      player.play(match.start, match.end);
    };
    const card = button(
      matchBody(match, words, (name) => recording.colourOf(name)),
      play,
      { class: "match" },
    );
    const current = this.#current && overlap(match, this.#current) > (match.end - match.start) / 2;
    if (current) card.ariaCurrent = "true";
    this.#cards.push(card);
    return card;
  }

  #steps({ steps }) {
    const crop = (span) =>
      button(`Crop ${clocks(span)}`, () => this.page.timeline.view.frame(span), {
        class: "small clock",
        title: "Zoom to it",
      });
    const step = ({ thought, crops, refusal }) =>
      el(
        "li",
        {},
        el("p", {}, thought),
        refusal && el("p", { class: "bad" }, `Refused: ${refusal}`),
        el("div", { class: "actions" }, crops.map(crop)),
      );
    return el(
      "details",
      { class: "steps", open: true },
      el("summary", { class: "eyebrow" }, "How it got there"),
      el("ol", {}, steps.map(step)),
    );
  }

  #mark(matches, rows) {
    this.#cards = [];
    this.page.deck.trace = rows;
    this.page.transcript.highlight("found", matches);
  }
}
