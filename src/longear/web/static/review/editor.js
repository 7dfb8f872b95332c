// The open label: hear it, edit it, and give the verdict. Edits to a label that has no verdict
// are a draft; those to one that has are saved as soon as each is finished.

import { button, el, fill, setText } from "../dom.js";
import { icon } from "../icons.js";
import { toast } from "../notices.js";
import { failedState } from "../parts.js";
import { clamp } from "../time.js";
import { contentOf, same } from "./session.js";
import { Edges } from "./edges.js";
import { flagLine, nearby, verdictLanes, verdictList } from "./context.js";
import { KINDS, tint } from "./kinds.js";
import { Stage } from "./stage.js";
import { Fields } from "./fields.js";

const key = (name) => el("kbd", { class: "wide-only", "aria-hidden": "true" }, name);
const millisecond = (time) => Math.round(time * 1000) / 1000;

export class Editor {
  label = null;
  stage = null;
  edges = new Edges(this);
  fields = new Fields(this);
  autoplay = el("input", {
    type: "checkbox",
    checked: localStorage.reviewAutoplay !== "false",
    onchange: () => ((localStorage.reviewAutoplay = this.autoplay.checked), this.autoplay.blur()),
  });
  #head = el("header", { class: "editor-head" });
  #flags = el("ul", { class: "flags", "aria-label": "Flags" });
  #others = el("div");
  #deck = el("div");
  #nearby = el("section", { class: "nearby" });
  #acceptText = el("span");
  #accept = button([icon("check"), this.#acceptText, key("A")], () => this.accept(), {
    class: "primary accept",
  });
  #revert = button("Drop edits", () => this.revert(), { class: "quiet" });

  constructor(session, queue) {
    Object.assign(this, { session, queue });
    this.undoButton = button(["Undo", key("Z")], () => this.undo(), { class: "quiet" });
    const reject = button([icon("close"), "Reject", key("R")], () => this.reject(), {
      class: "reject",
    });
    const card = el(
      "section",
      { class: "editor-card", "aria-label": "Audio" },
      this.#deck,
      this.edges.element,
    );
    this.sheet = el(
      "div",
      { class: "editor-sheet" },
      this.#head,
      this.#flags,
      this.fields.element,
      this.#others,
      card,
      this.#nearby,
    );
    const autoplay = el("label", { class: "autoplay" }, this.autoplay, "Auto-play");
    const actions = el(
      "footer",
      { class: "editor-actions" },
      this.#accept,
      reject,
      this.undoButton,
      this.#revert,
      this.fields.note,
      autoplay,
    );
    this.element = el("section", { class: "editor", "aria-label": "Label" }, this.sheet, actions);
    session.addEventListener("change", () => (this.undoButton.disabled = !session.canUndo));
    session.addEventListener("refresh", () => this.#catchUp());
    this.undoButton.disabled = !session.canUndo;
  }

  get duration() {
    return this.session.recordings[this.label.recording].duration;
  }

  get others() {
    return this.session.others[this.label.key]?.verdicts ?? [];
  }

  open(label, play) {
    this.commit();
    this.label = label;
    if (!label) return this.stage?.player.pause();
    this.draft = this.session.drafts.get(label.key) ?? this.#saved();
    if (this.stage?.name !== label.recording || this.stage.error) this.#setStage();
    this.stage.show(label, this.draft, play && this.autoplay.checked);
    fill(this.#flags, label.flags.map(flagLine));
    this.edges.clear();
    this.#showVerdicts();
    this.sheet.scrollTop = 0;
  }

  change(fields) {
    const draft = { ...this.draft, ...fields };
    this.draft = { ...draft, start: millisecond(draft.start), end: millisecond(draft.end) };
    const saved = this.#saved();
    if (same(this.draft, saved) && this.draft.note === saved.note) {
      this.session.drafts.delete(this.label.key);
    } else this.session.drafts.set(this.label.key, this.draft);
    this.stage.span = this.draft;
    this.#show();
  }

  /** Ends an edit. If the label has a verdict, that is given again with the edit in it. */
  commit(fields = null) {
    if (fields) this.change(fields);
    const { drafts, latest } = this.session;
    const verdict = this.label && drafts.get(this.label.key) && latest.get(this.label.key);
    if (!verdict || (verdict.decision === "accept" && this.#fault())) return;
    this.#give(verdict.decision);
    this.draft = this.#saved();
    this.#showVerdicts();
  }

  revert() {
    this.commit(contentOf(this.#draftOf(this.label)));
  }

  /** A number picks another's version when settling, and otherwise a question's option. */
  pick(at) {
    if (!this.session.settling) this.fields.choose(at);
    else if (this.others[at]?.decision === "accept") this.commit(this.others[at].content);
  }

  accept() {
    if (this.stage.error) toast("A label cannot be accepted without its audio.");
    else if (this.#fault()) toast(this.#fault());
    else if (this.stage.heard) this.#judge("accept");
    else this.stage.play();
  }

  reject() {
    this.#judge("reject");
  }

  /** Returns to the label, with the edits that it had. */
  undo() {
    this.commit();
    const undone = this.session.undo();
    if (!undone) return;
    const label = this.session.byKey.get(undone.subject);
    if (!this.session.latest.has(label.key)) this.#restore(label, undone);
    if (!this.queue.shown.includes(label)) this.queue.reset("Everything");
    this.queue.open(label);
  }

  #restore(label, { content, note }) {
    const draft = this.#draftOf(content, note, label);
    if (note || !same(draft, this.#draftOf(label, "", label)))
      this.session.drafts.set(label.key, draft);
  }

  #fault() {
    if (this.draft.start >= this.draft.end)
      return "Drag out a span on the waveform, or reject this label.";
    return this.draft.text.trim() ? null : "Give it some words, or reject this label.";
  }

  #judge(decision) {
    this.#give(decision);
    this.queue.advance();
  }

  #give(decision) {
    this.session.judge(this.label, decision, this.draft);
    this.session.drafts.delete(this.label.key);
  }

  /** The label as its verdict left it. The server refuses a draft that `replaces` an older one. */
  #saved() {
    const verdict = this.session.latest.get(this.label.key);
    return {
      ...this.#draftOf(verdict?.content ?? this.label, verdict?.note),
      replaces: verdict?.id,
    };
  }

  /** Shows what was decided elsewhere, unless that would write over an edit. */
  #catchUp() {
    if (!this.label) return;
    const saved = this.#saved();
    if (saved.replaces !== this.draft.replaces && !this.session.drafts.get(this.label.key))
      this.stage.span = this.draft = saved;
    this.#showVerdicts();
  }

  /** Impossible times are put in order and within the recording, as an edit to be judged. */
  #draftOf(content, note = "", label = this.label) {
    const { duration } = this.session.recordings[label.recording];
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
    stage.timeline.addEventListener("drop", () => this.commit());
    for (const name of ["annotated", "heard"])
      stage.addEventListener(name, () => this.label && this.#show());
    stage.addEventListener("failure", () => {
      fill(this.#deck, failedState("The audio cannot be played", stage.error, retry));
      if (this.label) this.#show();
    });
    fill(this.#deck, stage.element);
  }

  #showVerdicts() {
    const { label, others } = this;
    this.stage.lanes = label.kind === "question" ? [] : verdictLanes(others);
    this.#showHead(this.session.latest.get(label.key));
    fill(
      this.#others,
      verdictList(others, label, (content) => this.commit(content)),
    );
    this.#show();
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
        this.session.recordings[recording].source,
        madeBy && ` · made by ${madeBy}`,
      ),
    );
  }

  #show() {
    const { draft, label, stage } = this;
    const edited = !same(draft, label);
    this.edges.show();
    this.fields.show();
    this.edges.element.hidden = this.#accept.disabled = Boolean(stage.error);
    this.#revert.hidden = same(draft, this.#draftOf(label));
    setText(this.#acceptText, !stage.heard ? "Listen first" : edited ? "Accept edited" : "Accept");
    this.#accept.classList.toggle("unheard", !stage.heard);
    fill(this.#nearby, nearby(stage, label, draft));
  }
}
