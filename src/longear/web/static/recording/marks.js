// Doubtful words and hesitations: their marks in the transcript, and the switches that show them.

import { el } from "../dom.js";
import { complain } from "../notices.js";
import { paint, rangeOf } from "./ranges.js";
import { DOUBTFUL, HESITATION } from "./sentence.js";

export class Marks {
  #doubtful = el("input", { type: "checkbox", checked: localStorage.doubtful !== "false" });
  #hesitations = el("input", { type: "checkbox" });
  #near = new Set(); // A browser slows down over thousands of ranges, so only these chunks get any.

  constructor(recording, scroller) {
    this.recording = recording;
    const [doubtful, hesitations] = [
      [this.#doubtful, "Doubtful words", "Words that the recogniser was unsure of"],
      [this.#hesitations, "Hesitations", "“Um”, “uh” and the like"],
    ].map(([box, name, title]) => el("label", { title }, box, el("span", {}, name)));
    doubtful.className = "doubtful";
    this.element = el("div", { class: "marks" }, doubtful, hesitations);
    this.#doubtful.onchange = () => {
      localStorage.doubtful = this.#doubtful.checked;
      this.#paint();
    };
    this.#hesitations.onchange = () =>
      recording.showHesitations(this.#hesitations.checked).catch(complain);
    const note = (entries) => {
      for (const { target, isIntersecting } of entries)
        this.#near[isIntersecting ? "add" : "delete"](target);
      this.#paint();
    };
    this.observer = new IntersectionObserver(note, { root: scroller, rootMargin: "100% 0px" });
  }

  /** Call it whenever the transcript has been drawn. */
  watch(chunks) {
    const { speech, hesitations } = this.recording;
    const doubtful = speech.some((sentence) => sentence.has(DOUBTFUL));
    this.#doubtful.parentNode.hidden = !doubtful;
    this.#hesitations.parentNode.hidden = !hesitations;
    this.element.hidden = !doubtful && !hesitations;
    this.observer.disconnect();
    this.#near.clear();
    for (const chunk of chunks) this.observer.observe(chunk);
  }

  #paint() {
    const blocks = [...this.#near].flatMap((chunk) => [...chunk.children]);
    const words = blocks
      .flatMap(({ sentences = [] }) => sentences)
      .flatMap((sentence) => sentence.words.map((word) => ({ sentence, ...word })));
    const marked = (mark) =>
      words.filter((word) => word.mark === mark).map((word) => rangeOf(word));
    paint("doubtful", this.#doubtful.checked ? marked(DOUBTFUL) : []);
    paint("hesitation", marked(HESITATION));
  }
}
