// Saving exports, matches and clips.

import { get, request } from "../api.js";
import { button, el } from "../dom.js";
import { complain, dialog, sentence, toast, whileBusy } from "../notices.js";

const TRANSCRIPTS = {
  docx: ["Word document", "Summary, chapters and transcript"],
  md: ["Markdown", "The same, for notes and the web"],
  txt: ["Transcript", "Plain text with speakers and times"],
  chapters: ["Chapters", "For YouTube and show notes"],
  srt: ["SRT subtitles", "For video editors and players"],
  vtt: ["WebVTT subtitles", "For the web"],
};
const MARKERS = {
  csv: ["CSV", "For spreadsheets"],
  premiere: ["Premiere Pro markers", "XML, for File > Import"],
  resolve: ["DaVinci Resolve markers", "EDL, for a timeline's markers"],
  reaper: ["Reaper regions", "For the Region/Marker Manager"],
};
const DATA = {
  audacity: ["Audacity labels", "Speech and events as a label track"],
  textgrid: ["Praat TextGrid", "Tiers for phonetics and ELAN"],
  rttm: ["RTTM", "Who speaks when"],
  json: ["JSON", "Every track, word and caption"],
};
const CLIPS = {
  audio: ["Audio", "WAV, at the recording's quality"],
  video: ["Video", "MP4, cut to the frame"],
};

/** Fetched first, so that a refusal is shown as a message and not saved as a file. */
export async function download(url, matches = null) {
  const headers = { "content-type": "application/json" };
  const options = matches ? { method: "POST", headers, body: JSON.stringify({ matches }) } : {};
  try {
    const response = await request(url, options);
    const [, name] = response.headers.get("content-disposition").match(/filename\*=utf-8''(.*)/);
    const href = URL.createObjectURL(await response.blob());
    el("a", { href, download: decodeURIComponent(name) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    const warning = response.headers.get("x-warning");
    if (warning) toast(sentence(decodeURIComponent(warning)), null, "warning");
  } catch (error) {
    complain(error);
  }
}

export function showExports(recording) {
  const [boxes, ticked] = checkboxes({ ...shown(recording), summary: ["Summary", true] });
  const save = (format) => download(`${recording.url}/export?${query({ format, ...ticked() })}`);
  choose("Export", [
    boxes,
    choices(TRANSCRIPTS, save),
    group("Sounds, music and edits"),
    choices(MARKERS, save),
    group("For other tools"),
    choices(DATA, save),
  ]);
}

export function showMatchExports(recording, matches) {
  const formats = { ...MARKERS, audacity: ["Audacity labels", "As a label track"] };
  const save = (format) => download(`${recording.url}/export?format=${format}`, matches);
  choose("Export the matches", [choices(formats, save)]);
}

/** Saves the matches of a search in the library as CSV. */
export const saveHits = (hits) => download("/api/export", hits);

export async function showClipExports(recording, { start, end }) {
  const hasPicture = await get(`${recording.url}/picture`).catch(() => false);
  const [boxes, ticked] = checkboxes({ subtitles: ["Subtitles", true], ...shown(recording) });
  const save = (kind) => {
    const options = { start, end, video: kind === "video", ...ticked() };
    options.subtitles = options.subtitles ? "srt" : "";
    return download(`${recording.url}/clip?${query(options)}`);
  };
  choose("Export the clip", [boxes, choices(hasPicture ? CLIPS : { audio: CLIPS.audio }, save)]);
}

const shown = (recording) => ({
  speakers: ["Speakers' names", true],
  sounds: ["Sounds", true],
  verbatim: ["Hesitations", Boolean(recording.verbatim)],
});

const query = (values) => new URLSearchParams(values);

const group = (title) => el("h3", { class: "eyebrow" }, title);

function choose(title, content) {
  dialog(title, content).querySelector(".formats button").focus();
}

/** A row of checkboxes, and a function that gives their states by name. */
function checkboxes(options) {
  const inputs = {};
  const row = { display: "flex", "align-items": "center", gap: "4px" };
  const labels = Object.entries(options).map(([name, [label, checked]]) =>
    el("label", { style: row }, (inputs[name] = el("input", { type: "checkbox", checked })), label),
  );
  const style = { ...row, "flex-wrap": "wrap", gap: "0 16px" };
  return [
    el("div", { role: "group", "aria-label": "Include", style }, labels),
    () => Object.fromEntries(Object.keys(inputs).map((name) => [name, inputs[name].checked])),
  ];
}

function choices(formats, save) {
  const choice = ([key, [name, purpose]]) =>
    button([el("b", {}, name), el("span", { class: "muted" }, purpose)], async (event) => {
      const box = event.currentTarget.closest("dialog");
      event.currentTarget.ariaBusy = true;
      await whileBusy(box, save(key));
      box.close();
    });
  return el("div", { class: "formats" }, Object.entries(formats).map(choice));
}
