// The top of a recording's page: the player, and the timeline with a lane for each track.

import { bytes } from "../api.js";
import { el } from "../dom.js";
import { iconButton } from "../icons.js";
import { complain } from "../notices.js";
import { controls } from "../timeline/controls.js";
import { RULER, Timeline, WAVE } from "../timeline/timeline.js";
import { TRACKS } from "./model.js";

const [LANE, EMPTY_LANE] = [21, 16]; // pixels
const TURN_GAP = 3; // seconds of pause that do not end a speaker's turn
const cramped = matchMedia("(max-width: 820px), (max-height: 600px)");

export class Deck {
  #open = !cramped.matches;
  #trace = [];
  #lanesButton = iconButton("lanes", "Show or hide the lanes (V)", () => this.toggleLanes());

  constructor({ recording, player, signal }) {
    const timeline = new Timeline(player, signal);
    Object.assign(this, { recording, player, timeline });
    const fit = ["Show it all (0)", () => timeline.view.reset()];
    this.element = el(
      "section",
      { class: "deck", "aria-label": "Player and timeline" },
      controls(timeline, (steps) => this.zoom(steps), fit, this.#lanesButton),
      timeline.element,
    );
    for (const name of ["change", "sections"]) recording.addEventListener(name, () => this.#lay());
    timeline.addEventListener("pick", ({ detail }) => this.pick(detail));
    timeline.addEventListener(
      "drop",
      () => player.playing || player.seek(timeline.selection.start),
    );
    bytes(`${recording.url}/waveform`, signal).then(
      (levels) => (timeline.levels = levels.length ? levels : null),
      complain,
    );
    this.#lay();
  }

  /** Plays an item of a lane. An event is selected too, so that it can be corrected. */
  pick(item) {
    this.timeline.selection = item.track ? { start: item.start, end: item.end, event: item } : null;
    this.player.play(item.start, item.track || item.score ? item.end : Infinity);
  }

  /** Zooms in by `steps`, on the selection if there is one. */
  zoom(steps) {
    const { view, selection } = this.timeline;
    const wanted = selection ? (selection.start + selection.end) / 2 : this.player.time;
    this.timeline.zoom(steps, view.covers(wanted) ? wanted : view.time(0.5));
  }

  toggleLanes() {
    this.#open = !this.#open;
    this.#lay();
  }

  /** The rows that draw a trace, under the lanes. */
  set trace(rows) {
    this.#trace = rows;
    this.#lay();
  }

  #lay() {
    const { recording, timeline } = this;
    const lane = (label, items) => ({
      kind: "lane",
      label,
      height: items.length || label === "Sections" ? LANE : EMPTY_LANE,
      items,
    });
    const sections = recording.outline.map((section) => ({
      ...section,
      label: section.text,
      colour: "sections",
    }));
    const damage = recording.damage
      .filter(({ end }) => end <= recording.duration + 1)
      .map((span) => ({
        ...span,
        label: "could not be decoded",
        colour: "bad",
        brief: true,
      }));
    const events = Object.entries(TRACKS).map(([track, label]) => {
      const own = recording.events.filter((event) => event.track === track);
      return lane(
        label,
        own.map((event) => ({ ...event, colour: track, brief: true })),
      );
    });
    timeline.tints = turns(recording);
    const lanes = [
      { ...lane("Speakers", timeline.tints), solid: true },
      ...events,
      ...(damage.length ? [lane("Damage", damage)] : []),
    ];
    timeline.rows = [
      RULER,
      lane("Sections", sections),
      { ...WAVE, height: cramped.matches ? 44 : WAVE.height },
      ...(this.#open ? lanes : []),
      ...this.#trace,
    ];
    this.#lanesButton.ariaPressed = this.#open;
  }
}

function turns(recording) {
  const found = [];
  for (const { start, end, speaker } of recording.speech) {
    const last = found.at(-1);
    if (last && last.label === speaker && start - last.end < TURN_GAP) last.end = end;
    else found.push({ start, end, label: speaker, colour: recording.colourOf(speaker) });
  }
  return found;
}
