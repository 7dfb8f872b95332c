// One recording as the page knows it, and every change to it.
// Events: "change" whenever there is more to draw, "correction" if that is for a correction made
// here or elsewhere, and "sections" once they are known.

import { get, post } from "../api.js";
import { el, fill } from "../dom.js";
import { awaiting } from "../matches.js";
import { complain, toast } from "../notices.js";
import { poll } from "../parts.js";
import { voiceColour } from "../theme.js";
import { indexAt, overlap } from "../time.js";
import { guard } from "../unsaved.js";
import { Sentence } from "./sentence.js";

export const TRACKS = { sounds: "Sounds", music: "Music", ambience: "Ambience", edits: "Edits" };

// Sections are drawn afresh from corrected text, which is too much work for every correction.
const LULL = 5000; // milliseconds
const PATIENCE = 600; // milliseconds of waiting for written titles
const LOOK_AGAIN = 4000; // milliseconds between looks for corrections that were made elsewhere
const OUTDATED = 412; // the status of a change that was based on an older revision

export class Recording extends EventTarget {
  /** Null until they arrive; an Error if they could not be drawn. */
  sections = null;
  /** Shows how far the writing of their titles has come. */
  titling = el("div", { class: "titling" });
  #colours = new Map();
  #sectioning = null;
  #timer = 0;
  #undoable = []; // for each step of this visit, the ids of its corrections
  #redoable = [];
  #queue = Promise.resolve();
  #saving = 0;

  constructor(document, signal) {
    super();
    Object.assign(this, { signal, url: `/api/recordings/${document.id}` });
    this.#take(document);
    guard(() => this.#saving > 0, signal);
    poll(() => this.catchUp(), signal);
  }

  /** Written titles may take minutes, and meanwhile there are sections titled by keywords. */
  loadSections() {
    this.#sectioning?.abort();
    const signal = AbortSignal.any([
      this.signal,
      (this.#sectioning = new AbortController()).signal,
    ]);
    const { element, task } = awaiting(signal, null);
    let written = false;
    const load = (route) => get(`${this.url}/${route}`, signal).catch((error) => error);
    const showQuick = async () => {
      const quick = !written && !this.outline.length && (await load("sections/quick"));
      if (Array.isArray(quick) && !written) this.#takeSections(quick);
    };
    fill(this.titling, element);
    setTimeout(showQuick, PATIENCE);
    load(`sections?task=${task}`).then((sections) => {
      written = true;
      element.remove();
      if (!signal.aborted) this.#takeSections(sections);
    });
  }

  #takeSections(sections) {
    const same =
      sections instanceof Error || JSON.stringify(sections) === JSON.stringify(this.sections);
    if (this.outline.length && same) return;
    this.sections = sections;
    this.dispatchEvent(new Event("sections"));
  }

  get outline() {
    return Array.isArray(this.sections) ? this.sections : [];
  }

  colourOf(speaker) {
    return this.#colours.get(speaker) ?? "muted";
  }

  hasSpeaker(name) {
    return this.speakers.some((speaker) => speaker.name === name);
  }

  /** Gives `name` back. One that is out of date would make a new speaker. */
  requireSpeaker(name) {
    if (this.hasSpeaker(name)) return name;
    throw new Error(`nobody is called ${name} any more; choose again`);
  }

  /** Times are shown cut to whole seconds, so such a time means the sentence that starts in it. */
  timeShownAs(time) {
    const shown = this.speech.filter(({ start }) => Math.floor(start) === time);
    const opening = shown.find((sentence) => sentence.paragraph?.sentences[0] === sentence);
    return (opening ?? shown[0])?.start ?? time;
  }

  /** The sentence being spoken at `time`, or else the one before it, or else the first. */
  sentenceAt(time) {
    return this.speech[Math.max(indexAt(this.speech, time), 0)];
  }

  /** The sentences with a word in `span`, each with the text and times of just those words. */
  saidIn(span) {
    const near = this.speech.slice(
      Math.max(indexAt(this.speech, span.start), 0),
      indexAt(this.speech, span.end) + 1,
    );
    return near.flatMap((sentence) => {
      const words = sentence.words.filter(
        ({ start, end }) => span.start <= (start + end) / 2 && (start + end) / 2 <= span.end,
      );
      if (!words.length) return [];
      const [first, last] = [words[0], words.at(-1)];
      return { sentence, from: first.from, to: last.to, start: first.start, end: last.end };
    });
  }

  /** Whether `span` is mostly speech. */
  isSpoken(span) {
    return (
      this.saidIn(span).reduce((sum, said) => sum + overlap(said, span), 0) >
      (span.end - span.start) / 2
    );
  }

  showHesitations(verbatim) {
    return this.#inTurn(() => this.#reload(verbatim));
  }

  /**
   * Makes a correction. `request` gives its body from the recording as it then is, or throws if
   * what the user saw no longer holds. With `done`, says so and offers to undo it.
   */
  async correct(kind, request, done = "", parameters = {}) {
    const outcome = await this.#write(kind, request, parameters);
    this.#undoable.push(outcome.ids);
    this.#redoable = [];
    if (done) toast(done, ["Undo", () => this.undo(outcome.ids)]);
    return outcome;
  }

  /** By default the last step of this visit, so that a held key cannot unpick older work. */
  undo(ids = null) {
    const tell = (undone) =>
      undone.length
        ? toast("The correction is undone.", ["Redo", () => this.redo(undone)])
        : toast("There is nothing recent to undo. Press H for every correction.");
    this.takeBack(ids).then(tell, complain);
  }

  redo(ids = null) {
    const tell = (redone) =>
      redone.length
        ? toast("The correction is back.", ["Undo", () => this.undo(redone)])
        : toast("There is nothing to redo.");
    this.putBack(ids).then(tell, complain);
  }

  async takeBack(ids) {
    const { ids: undone } = await this.#write("undo", () =>
      step(ids, this.#undoable, this.corrections),
    );
    this.#redoable.push(undone);
    return undone;
  }

  async putBack(ids) {
    const { ids: redone } = await this.#write("redo", () => step(ids, this.#redoable, this.undone));
    this.#undoable.push(redone);
    return redone;
  }

  /** Gives the outcome, with its corrections' `ids`. A `request` that gives nothing is not sent. */
  #write(kind, request, parameters = {}) {
    const attempt = async () => {
      const body = request();
      if (!body) return { ids: [] };
      const { revision, verbatim } = this;
      const url = `${this.url}/${kind}?${new URLSearchParams({ ...parameters, revision, verbatim })}`;
      try {
        const { outcome, ...document } = await post(url, body);
        this.#take(document);
        return outcome;
      } catch (error) {
        if (error.status !== OUTDATED) throw error;
        return this.#reload().then(attempt);
      }
    };
    this.#saving++;
    return this.#inTurn(attempt).finally(() => this.#saving--);
  }

  /** One request at a time, so that each is based on the reply to the one before. */
  #inTurn(work) {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** A failure is left for whatever the user does next to report. */
  async catchUp() {
    const revision = await get(`${this.url}/revision`, this.signal).catch(() => this.revision);
    const reload = () => revision === this.revision || this.#reload();
    await this.#inTurn(reload).catch(() => {});
    return LOOK_AGAIN;
  }

  async #reload(verbatim = this.verbatim) {
    const document = await get(`${this.url}?verbatim=${verbatim}`, this.signal);
    if (!document.speech) throw new Error("this recording is being indexed again; try again soon");
    this.#take(document);
  }

  #take(document) {
    const { speech, events, ...rest } = document;
    const corrected = this.speech && rest.revision !== this.revision;
    Object.assign(this, rest);
    this.speech = speech.map((row) => new Sentence(...row));
    this.events = Object.keys(TRACKS).flatMap((track) =>
      events[track].map((event) => ({ ...event, track })),
    );
    this.events.sort((a, b) => a.start - b.start);
    this.#colours = new Map(this.speakers.map(({ name }, number) => [name, voiceColour(number)]));
    this.dispatchEvent(new Event("change"));
    if (!corrected) return;
    this.dispatchEvent(new Event("correction"));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.loadSections(), LULL);
  }
}

/** The request for `ids`, or else for the last of `steps`, as far as they are among `corrections`. */
function step(ids, steps, corrections) {
  const known = (step) => step.filter((id) => corrections.some((each) => each.id === id));
  const chosen = (ids ? [ids] : steps).map(known).findLast((step) => step.length);
  return chosen && { corrections: chosen };
}
