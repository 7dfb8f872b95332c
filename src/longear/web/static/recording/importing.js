// Bringing one's own transcript, which takes the place of longear's as one correction.

import { get } from "../api.js";
import { button, el, fill } from "../dom.js";
import { icon } from "../icons.js";
import { awaiting } from "../matches.js";
import { complain, problemLine, toast, whileBusy } from "../notices.js";
import { count } from "../parts.js";
import { clocks } from "../time.js";

const SUFFIXES = ".srt,.vtt,.txt,.md,.docx"; // see text/transcripts
const MOST_LISTED = 3;

export function transcriptChooser({ recording, signal }) {
  const [problem, refused] = problemLine();
  const report = el("div", { class: "import-report", role: "status" });

  async function send(kind, body, name) {
    const waiting = awaiting(signal);
    fill(problem);
    fill(report, waiting.element);
    try {
      const parameters = { name, task: waiting.task };
      const work = recording.correct(kind, () => body, "", parameters);
      fill(report, warnings(await whileBusy(element, work)));
      if (!element.isConnected) toast(`${name} is now the transcript.`);
    } catch (error) {
      fill(report);
      (element.isConnected ? refused : complain)(error);
    }
  }

  function choose() {
    const onchange = ({ target: { files } }) => send("transcript", files[0], files[0].name);
    el("input", { type: "file", accept: SUFFIXES, onchange }).click();
  }

  const start = button([icon("upload"), "Use my own transcript"], choose);
  const formats = el("span", { class: "muted hint" }, "Subtitles, text or Word; longear times it");
  const actions = el("div", { class: "actions" }, start, formats);
  const element = el("div", { class: "import replace" }, actions, report, problem);
  const offer = (language, at) => {
    const name = `subtitle track ${at + 1}${language ? ` (${language})` : ""}`;
    return button(`Use ${name}`, () => send("subtitles", { track: at + 1 }, `The ${name}`));
  };
  get(`${recording.url}/subtitles`).then(
    (languages) => actions.append(...languages.map(offer)),
    () => {}, // The file may be away.
  );
  return element;
}

function warnings({ unsaid, omitted }) {
  const some = (items) =>
    items.slice(0, MOST_LISTED).join(", ") + (items.length > MOST_LISTED ? "…" : "");
  const lines = [
    unsaid.length &&
      `Left out, as not said: ${count(unsaid.length, "sentence")} (${some(unsaid.map((text) => `“${text}”`))}).`,
    omitted.length &&
      `Your transcript has no words for the speech at ${some(omitted.map((span) => clocks(span)))}.`,
  ];
  return lines.filter(Boolean).map((line) => el("p", { class: "note" }, line));
}
