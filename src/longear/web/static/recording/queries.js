// Finding, asking, describing and summarising. What comes of each goes to `results`.

import { post } from "../api.js";
import { button, el, setText } from "../dom.js";
import { isQuestion } from "../matches.js";
import { state } from "../notices.js";
import { clocks, overlap, parseTime } from "../time.js";
import { Results } from "./results.js";

const LONGEST_QUERY = 2000; // characters; see reasoning/tasks.py
const EXAMPLES = [
  "the first time music plays",
  "when the second speaker starts",
  "How many people speak?",
];

const isTime = (text) => /[:：]/.test(text) && parseTime(text) >= 0;

export class Queries {
  constructor(page) {
    this.page = page;
    this.results = new Results(page, () => this.#introduction());
    page.box.input.addEventListener("input", () => this.#nameVerb());
  }

  /** What was typed in the box: a time to go to, a question, or words to find. */
  submit(text) {
    const { box, player, recording } = this.page;
    if (!text) return this.results.clear();
    box.input.blur(); // so that the keys play the results
    if (isTime(text)) player.seek(recording.timeShownAs(parseTime(text)));
    else if (isQuestion(text)) this.ask(text);
    else this.find(text);
  }

  find(query, guess = false) {
    this.results.show(guess ? "Nearest to" : "Find", query, async (signal) => ({
      ...(await this.#post("find", { query, guess }, signal)),
      words: query,
      none: [
        "It does not seem to be in this recording.",
        !guess && button("Show the nearest", () => this.find(query, true)),
      ],
      other: ["Ask this instead", () => this.ask(query)],
    }));
  }

  ask(query) {
    this.results.show("Ask", query, async (signal) => {
      const { text, citations, settled, trace } = await this.#post("ask", { query }, signal);
      const other = ["Find this instead", () => this.find(query)];
      return {
        answer: text,
        matches: citations,
        noun: settled ? "citation" : "lead",
        trace,
        other,
      };
    });
  }

  describe({ start, end }) {
    this.results.show("Describe", clocks({ start, end }), async (signal) => ({
      answer: (await this.#post("describe", { start, end }, signal)).text,
    }));
  }

  summarise() {
    this.results.show("Summary", "The main points", async (signal, task) => ({
      matches: await this.#post("summary", { task }, signal),
      noun: "point",
      none: ["There is nothing in it to summarise."],
    }));
  }

  /** Speech is matched by meaning, in the whole library, and anything else by its sound. */
  alike(span, bySound = Boolean(span.event) || !this.page.recording.isSpoken(span)) {
    const { recording } = this.page;
    const { start, end } = span;
    const words = recording
      .saidIn(span)
      .map(({ sentence, from, to }) => sentence.text.slice(from, to))
      .join(" ");
    const other = words && [
      bySound ? "Match the words instead" : "Match the sound instead",
      () => this.alike(span, !bySound),
    ];
    const query = words.slice(0, LONGEST_QUERY).toWellFormed();
    const elsewhere = (match) => match.id !== recording.id || !overlap(match, span);
    this.results.show(bySound ? "Sounds like" : "Said like", clocks(span), async (signal) => {
      const { matches } = await (bySound
        ? this.#post("like", { start, end }, signal)
        : post("/api/find", { query }, signal));
      return { matches: matches.filter(elsewhere), none: ["Nothing else is like it."], other };
    });
  }

  #post(verb, body, signal) {
    return post(`${this.page.recording.url}/${verb}`, body, signal);
  }

  #nameVerb() {
    const { input, submit } = this.page.box;
    setText(submit, isTime(input.value) ? "Go" : isQuestion(input.value) ? "Ask" : "Find");
  }

  #introduction() {
    const tryOut = (text) => {
      this.page.box.input.value = text;
      this.#nameVerb();
      this.submit(text);
    };
    const examples = EXAMPLES.map((text) => button(text, () => tryOut(text), { class: "small" }));
    const how =
      "Describe what is said or heard, in any words. End with a question mark for an answer with citations.";
    return state("search", "Find or ask", how, el("div", { class: "examples" }, examples));
  }
}
