// The transcript: it follows playback, and a click on a word plays from that word.

import { arrange, button, calm, eachFrame, el } from "../dom.js";
import { icon } from "../icons.js";
import { state } from "../notices.js";
import { guard } from "../unsaved.js";
import { Editor } from "./editor.js";
import { Marks } from "./marks.js";
import { keeping, layOutAround, paragraphs } from "./paragraphs.js";
import { paint, rangeOf, selectedSpan, wordUnder } from "./ranges.js";

const READING_LINE = 0.3; // of the way down, where following puts the spoken word
const LOWEST = 0.75; // and how far it lets the word sink first
const HANDS_OFF = 2500; // milliseconds after the user has scrolled
const DOUBLE_CLICK = 500; // milliseconds
const LINGER = 1; // seconds for which a word stays marked in the pause after it
const EARLY = 0.015; // seconds; a player reports a hair less than it was told to seek to

export class Transcript {
  #text = el("div", { class: "text" });
  #scroller = el(
    "div",
    { class: "transcript", tabindex: 0, role: "region", "aria-label": "Transcript" },
    this.#text,
  );
  #back = button([icon("follow"), "Back to playback"], () => this.reveal(), {
    class: "back-to-playback",
    hidden: true,
  });
  element = el("div", { class: "transcript-pane" }, this.#scroller, this.#back);
  #marks;
  #highlights = {};
  #current = null;
  #scrolled = -Infinity;
  #editor = null;
  #selected; // the span that was last selected in the text

  constructor(page) {
    const { recording, player, timeline, signal } = page;
    Object.assign(this, { page, recording, player });
    this.#marks = new Marks(recording, this.#scroller);
    this.element.prepend(this.#marks.element);
    guard(() => this.#editor?.unsaved, signal);
    const on = (name, listener) =>
      this.#scroller.addEventListener(name, listener, { passive: true });
    on("click", (event) => this.#click(event));
    on("dblclick", ({ target }) => target.sentence && this.edit(target.sentence));
    on("pointermove", (event) => this.#point(event.buttons ? null : wordUnder(event)));
    on("pointerleave", () => this.#point(null));
    on(
      "scroll",
      eachFrame(() => this.#offerReturn()),
    );
    for (const name of ["wheel", "touchmove"]) on(name, () => (this.#scrolled = performance.now()));
    document.addEventListener(
      "selectionchange",
      eachFrame(() => this.#select()),
      { signal },
    );
    player.addEventListener("tick", () => this.#follow());
    player.addEventListener("jump", () => this.reveal());
    timeline.addEventListener("select", () => this.#showSelection(timeline.selection));
    recording.addEventListener("change", () => this.#render());
    recording.addEventListener("sections", () => {
      // New headings can wait for the end of a click or a drag, which drawing them would break.
      if (!this.#scroller.matches(":active")) return this.#render();
      addEventListener("pointerup", () => setTimeout(() => this.#render(), DOUBLE_CLICK), {
        once: true,
        signal,
      });
    });
    this.#render();
  }

  /** Marks the words in `spans` as `::highlight(name)` says. */
  highlight(name, spans) {
    this.#highlights[name] = spans;
    const said = spans.map((span) => this.recording.saidIn(span)).filter((parts) => parts.length);
    paint(
      name,
      said.map((parts) => rangeOf(parts[0], parts.at(-1))),
    );
  }

  /** Brings the word being played into sight. */
  reveal() {
    const word = this.#wordNow();
    if (!word || !this.#scroller.clientHeight) return;
    layOutAround(word.sentence.paragraph);
    const depth = this.#depth(word);
    if (depth < 0.02 || depth > 0.93) this.#scrollBy(depth - READING_LINE, "instant");
    this.#scrolled = -Infinity;
    this.#offerReturn();
  }

  /** Opens a sentence for correction; by default the one being played. */
  edit(sentence = this.recording.sentenceAt(this.player.time + EARLY)) {
    if (!sentence) return;
    this.page.tabs.open("Transcript");
    this.player.pause();
    if (this.#editor && !this.#editor.giveWay()) return;
    const editor = (this.#editor = new Editor(this.page, sentence, () => {
      if (this.#editor === editor) this.#editor = null;
      if (document.activeElement === document.body) this.#scroller.focus({ preventScroll: true });
    }));
    this.page.timeline.selection = null;
  }

  #render() {
    const { recording } = this;
    const held = this.#scroller.scrollTop && this.#anchor();
    const [heldAt, heldTime] = held
      ? [held.getBoundingClientRect().top, held.sentences[0].fluent.start]
      : [];
    const silent =
      "Its sounds, music and ambience are in the lanes above, and can still be searched.";
    const chunks = this.#withEditor(paragraphs(recording));
    arrange(
      this.#text,
      chunks.length ? chunks : [state("wave", "Nobody speaks in this recording", silent)],
    );
    this.#marks.watch(chunks);
    const again = held && recording.sentenceAt(heldTime)?.paragraph;
    if (again) {
      layOutAround(again);
      this.#scroller.scrollTop += again.getBoundingClientRect().top - heldAt;
    }
    for (const [name, spans] of Object.entries(this.#highlights)) this.highlight(name, spans);
    this.#current = null;
    this.#follow();
  }

  #withEditor(chunks) {
    if (!chunks.length) this.#editor?.close();
    if (!this.#editor) return chunks;
    const { start, end } = this.#editor.sentence.fluent;
    this.#editor.follow(this.recording.sentenceAt((start + end) / 2));
    return keeping(this.#editor.element, this.#editor.sentence, chunks);
  }

  /** The paragraph that should not move when the text is drawn again. */
  #anchor() {
    const shown = [...this.#text.children].filter((chunk) => this.#inSight(chunk));
    const first = [this.#editor?.element.closest(".paragraph"), this.#current?.sentence.paragraph];
    const candidates = [...first, ...shown.flatMap((chunk) => [...chunk.children])];
    return candidates.find((block) => block?.sentences && this.#inSight(block));
  }

  #click(event) {
    const act = event.target.dataset.act;
    const { sentences } = event.target.closest(".paragraph") ?? {};
    const word = getSelection().isCollapsed && event.detail < 2 && wordUnder(event);
    if (act === "who") this.page.rename(sentences[0].speaker);
    else if (act === "edit")
      this.edit(sentences.find((sentence) => sentence === this.#current?.sentence) ?? sentences[0]);
    else if (word || act) {
      this.page.timeline.selection = null;
      this.player.play((word || sentences[0]).start);
    }
  }

  #point(word) {
    paint("pointed", word ? [rangeOf(word)] : []);
  }

  #select() {
    const within = this.#text.contains(getSelection().anchorNode) && !this.#editor;
    const span = within && selectedSpan(this.recording.speech);
    if (span) this.page.timeline.selection = this.#selected = span;
  }

  #showSelection(span) {
    this.highlight("picked", span ? [span] : []);
    const { isCollapsed, anchorNode } = getSelection();
    const stale = span !== this.#selected && !isCollapsed && this.#text.contains(anchorNode);
    if (stale && !this.#editor) getSelection().removeAllRanges();
  }

  #wordNow() {
    const time = this.player.time + EARLY;
    const sentence = this.recording.sentenceAt(time);
    const word = sentence?.wordAt(time);
    return word && { sentence, ...word, sounding: word.start <= time && time < word.end + LINGER };
  }

  #follow() {
    const [before, word] = [this.#current, this.#wordNow()];
    if (
      !word ||
      (before?.sentence === word.sentence &&
        before.from === word.from &&
        before.sounding === word.sounding)
    )
      return;
    this.#current = word;
    paint("spoken", word.sounding ? [rangeOf(word)] : []);
    before?.sentence.paragraph.classList.remove("current");
    word.sentence.paragraph.classList.add("current");
    // Whoever has scrolled away, or is selecting or correcting, is left in peace.
    const busy =
      performance.now() - this.#scrolled < HANDS_OFF || this.#editor || !getSelection().isCollapsed;
    if (this.player.playing && !busy && before && this.#inSight(before.sentence.paragraph)) {
      const depth = this.#depth(word);
      if (depth > LOWEST)
        this.#scrollBy(depth - READING_LINE, calm() || document.hidden ? "instant" : "smooth");
    }
    this.#offerReturn();
  }

  #offerReturn() {
    this.#back.hidden =
      !this.player.time || !this.#current || this.#inSight(this.#current.sentence.paragraph);
  }

  /** A paragraph's chunk is asked first, since asking the paragraph would lay the chunk out. */
  #inSight(element) {
    if (element.sentences && !this.#inSight(element.parentNode)) return false;
    const [box, frame] = [element, this.#scroller].map((each) => each.getBoundingClientRect());
    return box.bottom > frame.top && box.top < frame.bottom;
  }

  /** How far down the pane a word is: 0 at its top and 1 at its foot. */
  #depth(word) {
    const { top, height } = this.#scroller.getBoundingClientRect();
    const place = word.sentence.element.hidden ? word.sentence.paragraph : rangeOf(word);
    return (place.getBoundingClientRect().top - top) / height;
  }

  #scrollBy(share, behavior) {
    this.#scroller.scrollBy({ top: share * this.#scroller.clientHeight, behavior });
  }
}
