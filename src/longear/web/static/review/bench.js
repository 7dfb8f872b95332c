// The label in hand: hear it, mend it, and give the verdict.

import { button, el, fill, setText } from "../dom.js";
import { icon } from "../icons.js";
import { toast } from "../notices.js";
import { failedState } from "../parts.js";
import { clamp } from "../time.js";
import { contentOf, same } from "./desk.js";
import { Edges } from "./edges.js";
import { flagLine, nearby, verdictLanes, verdictList } from "./evidence.js";
import { KINDS, tint } from "./kinds.js";
import { Stage } from "./stage.js";
import { Wording } from "./wording.js";

const key = (name) => el("kbd", { class: "wide-only", "aria-hidden": "true" }, name);
const millisecond = (time) => Math.round(time * 1000) / 1000;

export class Bench {
  label = null;
  stage = null;
  edges = new Edges(this);
  wording = new Wording(this);
  autoplay = el("input", {
    type: "checkbox",
    checked: localStorage.reviewAutoplay !== "false",
    onchange: () => ((localStorage.reviewAutoplay = this.autoplay.checked), this.autoplay.blur()),
  });
  #drafts = new Map(); // by key, edits that have no verdict yet
  #head = el("header", { class: "bench-head" });
  #flags = el("ul", { class: "flags", "aria-label": "Flags" });
  #others = el("div");
  #deck = el("div");
  #nearby = el("section", { class: "nearby" });
  #acceptText = el("span");
  #accept = button([icon("check"), this.#acceptText, key("A")], () => this.accept(), {
    class: "primary accept",
  });
  #revert = button("Drop edits", () => this.revert(), { class: "quiet" });

  constructor(desk, queue) {
    Object.assign(this, { desk, queue });
    this.undoButton = button(["Undo", key("Z")], () => this.undo(), { class: "quiet" });
    const reject = button([icon("close"), "Reject", key("R")], () => this.reject(), {
      class: "reject",
    });
    const card = el(
      "section",
      { class: "bench-card", "aria-label": "Audio" },
      this.#deck,
      this.edges.element,
    );
    this.sheet = el(
      "div",
      { class: "bench-sheet" },
      this.#head,
      this.#flags,
      this.wording.element,
      this.#others,
      card,
      this.#nearby,
    );
    const autoplay = el("label", { class: "autoplay" }, this.autoplay, "Auto-play");
    const actions = el(
      "footer",
      { class: "bench-actions" },
      this.#accept,
      reject,
      this.undoButton,
      this.#revert,
      this.wording.note,
      autoplay,
    );
    this.element = el("section", { class: "bench", "aria-label": "Label" }, this.sheet, actions);
    desk.addEventListener("change", () => (this.undoButton.disabled = !desk.canUndo));
    this.undoButton.disabled = !desk.canUndo;
  }

  get duration() {
    return this.desk.recordings[this.label.recording].duration;
  }

  get others() {
    return this.desk.others[this.label.key]?.verdicts ?? [];
  }

  open(label, play) {
    this.label = label;
    if (!label) return this.stage?.player.pause();
    const verdict = this.desk.standing.get(label.key);
    this.draft =
      this.#drafts.get(label.key) ?? this.#draftOf(verdict?.content ?? label, verdict?.note);
    if (this.stage?.name !== label.recording || this.stage.error) this.#setStage();
    const lanes = label.kind === "question" ? [] : verdictLanes(this.others);
    this.stage.show(label, this.draft, lanes, play && this.autoplay.checked);
    this.#showHead(verdict);
    fill(this.#flags, label.flags.map(flagLine));
    fill(
      this.#others,
      verdictList(this.others, label, (content) => this.change(content)),
    );
    this.#show();
    this.sheet.scrollTop = 0;
  }

  change(fields) {
    const draft = { ...this.draft, ...fields };
    this.draft = { ...draft, start: millisecond(draft.start), end: millisecond(draft.end) };
    this.#drafts.set(this.label.key, this.draft);
    this.stage.span = this.draft;
    this.#show();
  }

  revert() {
    this.change(this.#draftOf(this.label, this.draft.note));
  }

  /** A number picks another's version when settling, and otherwise a question's option. */
  pick(at) {
    if (!this.desk.settling) this.wording.choose(at);
    else if (this.others[at]?.decision === "accept") this.change(this.others[at].content);
  }

  accept() {
    if (this.stage.error) toast("A label cannot be accepted without its audio.");
    else if (this.draft.start >= this.draft.end)
      toast("Drag out a span on the waveform, or reject this label.");
    else if (!this.draft.text.trim()) toast("Give it some words, or reject this label.");
    else if (this.stage.heard) this.#judge("accept");
    else this.stage.play();
  }

  reject() {
    this.#judge("reject");
  }

  /** Returns to the label, with the edits that it had. */
  undo() {
    const undone = this.desk.undo();
    if (!undone) return;
    const label = this.desk.byKey.get(undone.subject);
    if (!this.desk.standing.has(label.key))
      this.#drafts.set(label.key, this.#draftOf(undone.content, undone.note, label));
    if (!this.queue.shown.includes(label)) this.queue.reset("Everything");
    this.queue.open(label);
  }

  #judge(decision) {
    this.#drafts.delete(this.label.key);
    const content = contentOf(decision === "accept" ? this.draft : this.label);
    this.desk.judge(this.label, decision, content, this.draft.note);
    this.queue.advance();
  }

  /** Impossible times are put in order and within the recording, as an edit to be judged. */
  #draftOf(content, note = "", label = this.label) {
    const { duration } = this.desk.recordings[label.recording];
    const impossible = label.flags.some((flag) => flag.impossible);
    const times = [content.start, content.end].map((time) =>
      impossible ? millisecond(clamp(time, 0, duration)) : time,
    );
    return { ...contentOf(content), start: Math.min(...times), end: Math.max(...times), note };
  }

  #setStage() {
    this.stage?.close();
    const stage = (this.stage = new Stage(this.label.recording, this.duration));
    const retry = () => this.open(this.label, true);
    stage.addEventListener("span", ({ detail }) => this.change(detail));
    for (const name of ["annotated", "heard"])
      stage.addEventListener(name, () => this.label && this.#show());
    stage.addEventListener("failure", () => {
      fill(this.#deck, failedState("The audio cannot be played", stage.error, retry));
      if (this.label) this.#show();
    });
    fill(this.#deck, stage.element);
  }

  #showHead(verdict) {
    const { kind, recording, madeBy } = this.label;
    const accepted = verdict?.decision === "accept";
    fill(
      this.#head,
      el("span", { class: "kind", style: tint(kind) }, KINDS[kind].name),
      el("h2", {}, KINDS[kind].ask),
      verdict &&
        el(
          "span",
          { class: `given ${accepted ? "accepted" : "rejected"}` },
          accepted ? "You accepted this" : "You rejected this",
        ),
      el(
        "p",
        { class: "muted clipped" },
        this.desk.recordings[recording].source,
        madeBy && ` · made by ${madeBy}`,
      ),
    );
  }

  #show() {
    const { draft, label, stage } = this;
    const edited = !same(draft, label);
    this.edges.show();
    this.wording.show();
    this.edges.element.hidden = this.#accept.disabled = Boolean(stage.error);
    this.#revert.hidden = same(draft, this.#draftOf(label));
    setText(this.#acceptText, !stage.heard ? "Listen first" : edited ? "Accept edited" : "Accept");
    this.#accept.classList.toggle("unheard", !stage.heard);
    fill(this.#nearby, nearby(stage, label, draft));
  }
}
