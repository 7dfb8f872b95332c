// Whether this person's verdicts are safe: a word in the top bar, and a banner when they are not.

import { button, el, fill, setText } from "../dom.js";
import { icon } from "../icons.js";
import { sentence } from "../notices.js";
import { count } from "../parts.js";

export function savingState({ outbox, drafts, byKey }) {
  const word = el("span", { class: "saving muted wide-only" });
  const banner = el("div", { class: "unsaved", role: "alert", hidden: true });
  let shown = "";
  const show = () => {
    const { items, refused, failure, troubled } = outbox;
    const edited = drafts.keys().filter((key) => byKey.has(key)).length;
    const rest = edited ? `${count(edited, "edit")} not accepted yet` : "All saved";
    setText(word, troubled ? "Not saved" : items.length ? "Saving…" : rest);
    word.classList.toggle("bad", troubled);
    banner.hidden = !troubled;
    const [title, text] = failure
      ? [
          `${count(items.length, "verdict")} not saved yet.`,
          `${sentence(failure)} This browser keeps them, and goes on trying.`,
        ]
      : [
          `${count(refused.length, "verdict")} refused.`,
          troubled ? sentence(refused[0].refusal) : "",
        ];
    if (shown === title + text) return; // Each retry would be read out again.
    shown = title + text;
    fill(
      banner,
      icon("warning"),
      el("p", {}, el("strong", {}, title), " ", text),
      button("Try again", () => outbox.retry(), { class: "small" }),
      !failure && button("Discard", () => outbox.discardRefused(), { class: "small" }),
    );
  };
  for (const source of [outbox, drafts]) source.addEventListener("change", show);
  show();
  return { word, banner };
}
