// One sentence of the transcript, from the server's row for it.

import { indexAt } from "../time.js";

export const [DOUBTFUL, HESITATION] = [1, 2]; // a word's `mark`; see recordings.py

export class Sentence {
  #rows;
  #words = null;

  constructor(start, end, text, speaker, language, words, fluent = [start, end, text]) {
    Object.assign(this, { start, end, text, speaker, language });
    /** The sentence without its hesitations, which is what a correction changes. */
    this.fluent = { start: fluent[0], end: fluent[1], text: fluent[2] };
    this.#rows = words;
  }

  /** Each word's times, its mark, and where it lies in `text`. */
  get words() {
    let to = 0;
    return (this.#words ??= this.#rows.map(([start, end, text, mark]) => {
      const from = Math.max(this.text.indexOf(text, to), to);
      to = Math.min(from + text.length, this.text.length);
      return { start, end, from, to, mark };
    }));
  }

  has(mark) {
    return this.#rows.some((row) => row[3] === mark);
  }

  wordAt(time) {
    return this.words[Math.max(indexAt(this.words, time), 0)];
  }

  /** The word that holds a place in `text`, or else the next one. */
  wordFrom(offset) {
    return this.words.find(({ to }) => offset < to) ?? this.words.at(-1);
  }
}
