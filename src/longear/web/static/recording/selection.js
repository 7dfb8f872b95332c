// What can be done with a selected span, and the bar that offers it.

import { button, el, fill } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { inFull, recordingLink } from "../links.js";
import { toast } from "../notices.js";
import { copy } from "../parts.js";
import { clock, clocks, length } from "../time.js";
import { reassign } from "./attribution.js";
import { editEvent, keyOf } from "./events.js";
import { download, showClipExports } from "./exports.js";

const SHORTEST = 0.05; // seconds
const OPENING = 5; // seconds that a selection runs on until its other end is marked

export class Selection {
  #bar = el("div", {
    class: "selection-bar",
    role: "group",
    "aria-label": "Selection",
    hidden: true,
  });
  element = el("div", { class: "selection-place" }, this.#bar);

  constructor(page) {
    this.page = page;
    page.timeline.addEventListener("select", () => this.#show());
    page.recording.addEventListener("correction", () => this.#review());
  }

  /** Sets one `edge`, "start" or "end", at the playhead. */
  mark(edge) {
    const { player, timeline } = this.page;
    const { time, duration } = player;
    const held = timeline.selection ?? {};
    const moved = { ...held, [edge]: time };
    const fresh =
      edge === "start"
        ? { start: time, end: Math.min(time + OPENING, duration) }
        : { start: Math.max(time - OPENING, 0), end: time };
    timeline.selection = moved.start < moved.end ? moved : fresh;
  }

  clear() {
    this.page.timeline.selection = null;
  }

  play = this.#withSpan(({ start, end }) => this.page.player.play(start, end));
  zoom = this.#withSpan((span) => this.page.timeline.view.frame(span));
  describe = this.#withSpan((span) => this.page.queries.describe(span));
  alike = this.#withSpan((span) => this.page.queries.alike(span));
  clip = this.#withSpan(({ start, end }) =>
    download(`${this.page.recording.url}/clip?start=${start}&end=${end}`),
  );
  exportClip = this.#withSpan((span) => showClipExports(this.page.recording, span));
  event = this.#withSpan((span) => editEvent(this.page.recording, span.event, span));
  reassign = this.#withSpan((span) => reassign(this.page.recording, span));
  quote = this.#withSpan((span) => copy(quotation(this.page.recording, span), "Quote"));

  /** A selected event may have been corrected, and so may the words in a span. */
  #review() {
    const { recording, timeline } = this.page;
    const event = timeline.selection?.event;
    if (event && !recording.events.map(keyOf).includes(keyOf(event))) this.clear();
    else this.#show();
  }

  #withSpan(act) {
    return () => {
      const span = this.page.timeline.selection;
      if (span && span.end - span.start >= SHORTEST) act(span);
      else toast("Select a span first: drag on the timeline or the text, or press I and O.");
    };
  }

  #show() {
    const { recording, timeline, transcript } = this.page;
    const span = timeline.selection;
    this.#bar.hidden = !span;
    if (!span) return;
    const said = recording.saidIn(span);
    const action = (picture, label, key, act) =>
      button([icon(picture), label], act, { class: "quiet small", title: `${label} (${key})` });
    fill(
      this.#bar,
      button([icon("play"), clocks(span, 1)], this.play, {
        class: "quiet small clock span",
        title: `Play these ${length(span.end - span.start)} (P)`,
      }),
      action("describe", "Describe", "D", this.describe),
      action("search", "More like this", "M", this.alike),
      action("clip", "Save clip", "S", this.clip),
      action("clip", "Export clip…", "Shift S", this.exportClip),
      said.length > 0 && !span.event && action("quote", "Copy quote", "Q", this.quote),
      said.length === 1 &&
        !span.event &&
        action("edit", "Correct", "E", () => transcript.edit(said[0].sentence)),
      said.length > 0 && !span.event && action("person", "Speaker", "W", this.reassign),
      span.event
        ? action("edit", "Correct event", "A", this.event)
        : action("plus", "Add event", "A", this.event),
      iconButton("close", "Clear the selection (Esc)", () => this.clear()),
    );
  }
}

/** The words in `span`, turn by turn, with who said them and where to hear them. */
function quotation(recording, span) {
  const turns = [];
  for (const { sentence, from, to } of recording.saidIn(span)) {
    if (!turns.length || turns.at(-1).speaker !== sentence.speaker)
      turns.push({ speaker: sentence.speaker, parts: [] });
    turns.at(-1).parts.push(sentence.text.slice(from, to));
  }
  const lines = turns.map(
    ({ speaker, parts }) => `${speaker ? `${speaker}: ` : ""}“${parts.join(" ")}”`,
  );
  return [
    ...lines,
    `${recording.name}, ${clock(Math.floor(span.start))}`,
    inFull(recordingLink(recording.id, span)),
  ].join("\n");
}
