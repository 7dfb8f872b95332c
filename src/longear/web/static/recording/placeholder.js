// What stands in for a recording that is being indexed, or cannot be shown.

import { post } from "../api.js";
import { button, el, fill, setText } from "../dom.js";
import { complain, sentence, state } from "../notices.js";
import { failedState, progressText } from "../parts.js";

const SOON = 700; // milliseconds until the next look
const LATER = 4000;

export class Placeholder {
  element = el("main", { class: "placeholder" });
  #bar = el("progress", { "aria-label": "Indexing" });
  #words = el("p", { class: "clock" });
  #shown = "";

  constructor(id, look) {
    this.look = look;
    this.start = () => post(`/api/recordings/${id}/retry`).then(look, complain);
  }

  /** `reply` is the recording's listing, or an Error. Gives how long to wait before looking again. */
  show(reply) {
    const kind = `${reply.state} ${reply.message}`;
    if (kind !== this.#shown) fill(this.element, this.#state(reply));
    this.#shown = kind;
    if (reply.progress) {
      this.#bar.value = reply.progress.share ?? 0;
      setText(this.#words, progressText(reply.progress));
    }
    return ["indexing", "waiting"].includes(reply.state) ? SOON : LATER;
  }

  #state(reply) {
    if (reply.status === 404) {
      const home = el("a", { class: "button", href: "#/" }, "Go to the library");
      return state(
        "search",
        "This recording is not in the library",
        "The link may be to another library, or to a file that has since changed.",
        home,
      );
    }
    const opens = "This page opens by itself when it is done.";
    switch (reply.state) {
      case "indexing":
        return state(
          "wave",
          "Listening to this recording",
          `longear does this once. ${opens}`,
          this.#bar,
          this.#words,
        );
      case "waiting":
        return state(
          "wave",
          "Waiting to be indexed",
          opens,
          button("Index it now", this.start, { class: "primary" }),
        );
      case "failed":
        return state(
          "warning",
          "This file could not be indexed",
          sentence(reply.error),
          button("Try again", this.start),
        );
      case "missing":
        return state(
          "warning",
          "The file is gone",
          "Put it back in the library, under any name. Your corrections are kept.",
        );
      default:
        return failedState("The recording cannot be shown", reply, this.look);
    }
  }
}
