// Correcting one sentence in place: its words, and who says them.

import { button, composing, el, fill } from "../dom.js";
import { iconButton } from "../icons.js";
import { problemLine } from "../notices.js";
import { layOutAround } from "./paragraphs.js";

/** Puts a form in the sentence's place, and gives it. `onclose` is called when it goes. */
export function edit({ recording, player }, sentence, onclose, typed = sentence.text) {
  const { start, end, element } = sentence;
  const text = el(
    "textarea",
    { "aria-label": "What is said", lang: sentence.language, dir: "auto", rows: 2 },
    typed,
  );
  const speaker = el("input", {
    "aria-label": "Who says it",
    list: "speakers",
    value: sentence.speaker,
    placeholder: "Who says it",
  });
  const names = el(
    "datalist",
    { id: "speakers" },
    recording.speakers.map(({ name }) => el("option", { value: name })),
  );
  const [problem, refused] = problemLine();
  const save = el("button", { class: "primary small" }, "Save");
  const listen = () => (player.playing ? player.pause() : player.play(start, end));
  const changed = () => text.value !== sentence.text;

  function close() {
    form.remove();
    element.hidden = false;
    onclose();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (save.disabled) return;
    const changes = {
      ...(changed() && { text: text.value }),
      ...(speaker.value !== (sentence.speaker ?? "") && { speaker: speaker.value }),
    };
    save.disabled = true;
    try {
      if (Object.keys(changes).length)
        await recording.correct("speech", { start, end, ...changes }, "Corrected.");
      close();
    } catch (error) {
      refused(error);
      save.disabled = false;
    }
  }

  function onkeydown(event) {
    if (composing(event)) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) listen();
    else if (event.key === "Enter" && event.target === text) form.requestSubmit();
    else return;
    event.preventDefault();
  }

  const hint = el(
    "span",
    { class: "muted spacer hint" },
    el("span", { class: "wide-only" }, "Enter saves · Ctrl Enter replays"),
  );
  const cancel = button("Cancel", close, { class: "quiet small" });
  const replay = iconButton("play", "Play this sentence (Ctrl Enter)", listen);
  const form = el(
    "form",
    { class: "editor", lang: "en", onsubmit, onkeydown },
    text,
    el("div", { class: "actions" }, replay, speaker, names, hint, cancel, save),
    problem,
  );
  // A double click has selected a word, which is the one to be typed over.
  const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
  const chosen = anchorNode === element.firstChild && focusNode === anchorNode;
  const places = chosen
    ? [anchorOffset, focusOffset].sort((a, b) => a - b)
    : [typed.length, typed.length];
  layOutAround(sentence.paragraph);
  element.hidden = true;
  element.after(form);
  text.focus({ preventScroll: true });
  text.setSelectionRange(...places);
  form.scrollIntoView({ block: "nearest" });

  /** Closes, unless that would lose what has been typed. Gives whether it did. */
  function giveWay() {
    if (changed()) {
      fill(problem, "Save or cancel this correction first.");
      text.focus();
    } else close();
    return !changed();
  }

  /** What has been typed and is not on its way to the server, with its sentence's middle. */
  const draft = () => changed() && !save.disabled && { time: (start + end) / 2, typed: text.value };

  return Object.assign(form, { giveWay, draft });
}
