// Who speaks: naming them, with suggestions from the voices named in other recordings.

import { get } from "../api.js";
import { arrange, button, composing, el, fill, setStyle, setText } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { complain, state } from "../notices.js";
import { length } from "../time.js";
import { guard } from "../unsaved.js";

/** Also gives the page its `rename(speaker)`, which goes to that speaker's name. */
export function speakersPanel(page) {
  const { recording, signal } = page;
  const list = el("ul", { class: "matches" });
  const hint = el("p", { class: "muted hint" }, "Two speakers who are given one name become one.");
  const nobody = state("wave", "Nobody speaks");
  let cards = [];

  async function suggest() {
    const { revision } = recording;
    const found = await get(`${recording.url}/suggestions`, signal);
    if (revision !== recording.revision) return;
    for (const card of cards) card.suggest(found.filter(({ speaker }) => speaker === card.name));
    page.tabs.flag("Speakers", found.length > 0);
  }

  /** A speaker keeps their card, under a new name too, since the user may be typing in it. */
  function show() {
    const { speakers, speech } = recording;
    const total = speakers.reduce((sum, { seconds }) => sum + seconds, 0);
    const unnamed = cards.filter((card) => !recording.hasSpeaker(card.name));
    const before = cards;
    cards = speakers.map((speaker) => {
      const first = speech.find((sentence) => sentence.speaker === speaker.name)?.fluent.start;
      const card =
        before.find(({ name }) => name === speaker.name) ??
        unnamed.find((other) => other.first === first) ??
        new Card(page);
      return card.update(speaker, first, speaker.seconds / total || 0);
    });
    arrange(
      list,
      cards.map((card) => card.element),
    );
    [hint.hidden, nobody.hidden] = [cards.length < 2, cards.length > 0];
    suggest().catch(complain);
  }

  page.rename = (speaker) => {
    page.tabs.open("Speakers");
    cards.find(({ name }) => name === speaker)?.edit();
  };
  guard(() => cards.some((card) => card.unsaved), signal);
  recording.addEventListener("correction", show);
  show();
  return el("div", {}, list, hint, nobody);
}

class Card {
  name = "";
  #input = el("input", { class: "quiet", title: "Rename", enterkeyhint: "done" });
  #facts = el("p", { class: "share muted clock" });
  #sample = el("p", { class: "match-text muted" });
  #suggestions = el("div");
  #rename = iconButton("edit", "", () => this.edit(), { tabindex: -1 });

  constructor({ recording, player }) {
    this.recording = recording;
    this.hear = iconButton("play", "", () => player.play(this.heard.start, this.heard.end));
    this.#input.onchange = () => this.#save(this.#input.value);
    this.#input.onkeydown = (event) => {
      if (composing(event) || !["Enter", "Escape"].includes(event.key)) return;
      if (event.key === "Escape") this.#input.value = this.name;
      event.preventDefault();
      this.#input.blur();
    };
    const head = el("div", { class: "person-head" }, this.#input, this.#rename, this.hear);
    this.element = el(
      "li",
      { class: "person" },
      head,
      this.#facts,
      this.#sample,
      this.#suggestions,
    );
  }

  get unsaved() {
    return this.#input.value !== this.name;
  }

  update({ name, seconds, sample }, first, share) {
    if (!this.unsaved && name !== this.name) this.#input.value = name;
    Object.assign(this, { name, first, heard: sample });
    this.#input.ariaLabel = `Name of ${name}`;
    this.hear.ariaLabel = this.hear.title = `Hear ${name}`;
    this.#rename.ariaLabel = this.#rename.title = `Rename ${name}`;
    setStyle(this.element, {
      "--voice": `var(--${this.recording.colourOf(name)})`,
      "--share": share,
    });
    setText(this.#facts, `${length(seconds)} · ${Math.round(100 * share)}%`);
    setText(this.#sample, sample.text);
    this.#sample.lang = sample.language;
    return this;
  }

  edit() {
    this.#input.focus();
    this.#input.select();
  }

  suggest(suggestions) {
    const line = ({ name, file }) => {
      const words = [
        "Sounds like ",
        el("b", {}, name),
        el("span", { class: "muted" }, ` in ${file}`),
      ];
      const accept = button([icon("check"), "Use"], () => this.#save(name), {
        class: "small",
        "aria-label": `Name them ${name}`,
      });
      return el("div", { class: "suggestion" }, el("p", { class: "spacer" }, words), accept);
    };
    const shown = JSON.stringify(suggestions);
    if (shown !== this.suggested) fill(this.#suggestions, suggestions.map(line));
    this.suggested = shown;
  }

  async #save(name) {
    const [speaker, typed] = [this.name, this.#input.value];
    if (name === speaker) return;
    const done = name.trim() ? `${speaker} is now ${name.trim()}.` : "The name is taken away.";
    const request = () => ({ speaker: this.recording.requireSpeaker(speaker), name });
    await this.recording.correct("names", request, done).catch(complain);
    if (this.#input.value === typed) this.#input.value = this.name;
  }
}
