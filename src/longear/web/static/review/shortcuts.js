// The review's keys.

import { bindKeys } from "../keys.js";
import { changeSpeed } from "../transport.js";
import { STEP } from "./edges.js";

const ONCE = /^[arz]$/i; // Held down, these would judge labels that nobody looked at.

/** `working` says whether the labels are in view. Gives the function that lists the keys. */
export function bindShortcuts({ editor, queue, working, go }) {
  const atWork = (action) => () => working() && action();
  const onLabel = (action) => atWork(() => editor.label && action());
  const each = (keys, guard = onLabel) =>
    Object.fromEntries(Object.entries(keys).map(([key, action]) => [key, guard(action)]));
  const { edges, fields } = editor;
  const nudges = (prefix, seconds) =>
    each({
      [`${prefix}←`]: () => edges.nudge(-seconds),
      [`${prefix}→`]: () => edges.nudge(seconds),
    });
  const mark = (edge) => () => {
    edges.move(edge, editor.stage.player.time);
    editor.commit();
  };
  const zoom = (steps) => () => editor.stage.zoom(steps);
  const speed = (steps) => () => changeSpeed(editor.stage.player, steps);
  const [next, previous, undo] = [() => queue.step(1), () => queue.step(-1), () => editor.undo()];

  const repeated = (event) =>
    event.repeat && ONCE.test(event.key) && !event.target.matches("input, textarea");
  const pressing = (event) =>
    event.repeat && event.key === "Enter" && event.target.matches("button");
  document.addEventListener(
    "keydown",
    (event) => (repeated(event) || pressing(event)) && event.preventDefault(),
    { capture: true },
  );

  return bindKeys({
    Judge: [
      ["Accept, with any edits", each({ A: () => editor.accept() })],
      ["Reject", each({ R: () => editor.reject() })],
      ["Undo the last verdict", each({ Z: undo, "Ctrl Z": undo }, atWork)],
      ["Next label", each({ J: next, "↓": next }, atWork)],
      ["Previous label", each({ K: previous, "↑": previous }, atWork)],
    ],
    Listen: [
      ["Play or pause", each({ Space: () => editor.stage.player.toggle() })],
      ["Play the span", each({ P: () => editor.stage.play() })],
      [
        "Hear the start or end, to nudge it",
        each({ S: () => edges.hear("start"), D: () => edges.hear("end") }),
      ],
      [
        "Hear what lies outside them",
        each({
          "Shift S": () => edges.hear("start", true),
          "Shift D": () => edges.hear("end", true),
        }),
      ],
      ["Slower or faster", each({ "[": speed(-1), "]": speed(1) })],
      [
        "Zoom, or fit the span",
        each({ "-": zoom(-1), "+": zoom(1), "=": zoom(1), 0: () => editor.stage.frame() }),
      ],
    ],
    Edit: [
      [`Nudge that edge by ${STEP} s`, nudges("", STEP)],
      ["By a second", nudges("Shift ", 1)],
      ["Start or end at the playhead", each({ I: mark("start"), O: mark("end") })],
      ["Edit the text", each({ E: () => fields.edit("text") })],
      ["Leave a note", each({ N: () => fields.edit("note") })],
      [
        "Pick an option or version",
        each(Object.fromEntries([1, 2, 3, 4].map((n) => [n, () => editor.pick(n - 1)]))),
      ],
      ["Drop the edits", each({ U: () => editor.revert() })],
    ],
    Page: [
      ["Filter by words", each({ "/": () => queue.search.select() }, atWork)],
      [
        "Labels, agreement or export",
        { L: () => go("labels"), G: () => go("agreement"), X: () => go("export") },
      ],
    ],
  });
}
