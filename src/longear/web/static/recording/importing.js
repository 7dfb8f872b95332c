// Bringing one's own transcript, which takes the place of longear's as one correction.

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

  async function send(file) {
    const waiting = awaiting(signal);
    fill(problem);
    fill(report, waiting.element);
    try {
      const parameters = { name: file.name, task: waiting.task };
      const work = recording.correct("transcript", () => file, "", parameters);
      fill(report, warnings(await whileBusy(element, work)));
      if (!element.isConnected) toast(`${file.name} is now the transcript.`);
    } catch (error) {
      fill(report);
      (element.isConnected ? refused : complain)(error);
    }
  }

  function choose() {
    const onchange = ({ target }) => send(target.files[0]);
    el("input", { type: "file", accept: SUFFIXES, onchange }).click();
  }

  const start = button([icon("upload"), "Use my own transcript"], choose);
  const formats = el("span", { class: "muted hint" }, "Subtitles, text or Word; longear times it");
  const element = el(
    "div",
    { class: "import replace" },
    el("div", { class: "actions" }, start, formats),
    report,
    problem,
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
