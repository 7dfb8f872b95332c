// The keys of a recording's page.

import { bindKeys } from "../keys.js";
import { indexAt } from "../time.js";
import { changeSpeed, SKIP } from "../transport.js";
import { showExports } from "./exports.js";
import { showCorrections } from "./history.js";

const LONG_SKIP = 30; // seconds
const JUST_BEGUN = 1; // seconds into a sentence in which "back" means the one before

export function bindShortcuts(page) {
  const { recording, player, deck, timeline, transcript, queries, selection, box, signal } = page;
  const { results } = queries;
  const skip = (seconds) => () => player.seek(player.time + seconds);
  const hop = (spans, forward) => {
    const next =
      spans[
        forward
          ? indexAt(spans, player.time + 0.05) + 1
          : Math.max(indexAt(spans, player.time - JUST_BEGUN), 0)
      ];
    if (next) player.seek(next.start);
  };
  const correct = () =>
    transcript.edit(
      timeline.selection ? recording.saidIn(timeline.selection)[0]?.sentence : undefined,
    );
  const groups = {
    Listen: [
      ["Play or pause", { Space: () => player.toggle() }],
      [`Skip ${SKIP} seconds`, { "←": skip(-SKIP), "→": skip(SKIP) }],
      [`Skip ${LONG_SKIP} seconds`, { "Shift ←": skip(-LONG_SKIP), "Shift →": skip(LONG_SKIP) }],
      [
        "Next or previous sentence",
        { J: () => hop(recording.speech, true), K: () => hop(recording.speech, false) },
      ],
      [
        "Next or previous section",
        {
          "Shift J": () => hop(recording.outline, true),
          "Shift K": () => hop(recording.outline, false),
        },
      ],
      [
        "Slower or faster",
        { "[": () => changeSpeed(player, -1), "]": () => changeSpeed(player, 1) },
      ],
      ["Back to playback", { F: () => transcript.reveal() }],
    ],
    Search: [
      ["Find, ask, or go to a time", { "/": () => (box.input.focus(), box.input.select()) }],
      ["Next or previous result", { N: () => results.step(1), "Shift N": () => results.step(-1) }],
      [
        "Clear the selection or results",
        { Esc: () => (timeline.selection ? selection : results).clear() },
      ],
      ["Summarise the recording", { U: () => queries.summarise() }],
    ],
    Timeline: [
      ["Zoom", { "-": () => deck.zoom(-1), "+": () => deck.zoom(1), "=": () => deck.zoom(1) }],
      ["Show it all", { 0: () => timeline.view.reset() }],
      ["Show or hide the lanes", { V: () => deck.toggleLanes() }],
    ],
    Selection: [
      [
        "Mark its start and end",
        { I: () => selection.mark("start"), O: () => selection.mark("end") },
      ],
      ["Play it", { P: selection.play }],
      ["Zoom to it", { Z: selection.zoom }],
      ["Describe it", { D: selection.describe }],
      ["More like it", { M: selection.alike }],
      ["Save it as a clip", { S: selection.clip }],
      ["Export it, as video or with subtitles", { "Shift S": selection.exportClip }],
      ["Copy it as a quote", { Q: selection.quote }],
    ],
    Correct: [
      ["Correct this sentence", { E: correct }],
      [
        "Rename this speaker",
        { R: () => page.rename(recording.sentenceAt(player.time + 0.05)?.speaker) },
      ],
      ["Who says the selection", { W: selection.reassign }],
      ["Add or correct an event", { A: selection.event }],
      ["Undo", { "Ctrl Z": () => recording.undo() }],
      ["Redo", { "Ctrl Shift Z": () => recording.redo(), "Ctrl Y": () => recording.redo() }],
      ["All corrections, and replace", { H: () => showCorrections(page) }],
    ],
    Page: [
      ["Copy a link to this moment", { C: page.copyLink }],
      ["Export", { X: () => showExports(recording) }],
    ],
  };
  return bindKeys(groups, signal);
}
