// The labels, and this person's verdicts on them, saved or not. Events: "change", and "refresh" once
// the server has told of verdicts that may have been given elsewhere.

import { get } from "../api.js";
import { poll } from "../parts.js";
import { Drafts } from "./drafts.js";
import { Outbox } from "./outbox.js";

const LOOK_AGAIN = 4000; // milliseconds

export const contentOf = ({ start, end, text, detail }) => ({ start, end, text, detail });

export const same = (a, b) =>
  ["start", "end", "text", "detail"].every((name) => a[name] === b[name]);

// Not `randomUUID`, which a page that is neither local nor HTTPS does not have.
const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

export class Session extends EventTarget {
  /** By label's key, the verdict that stands. */
  latest = new Map();
  #given; // verdicts and undos, oldest first
  #history = [];
  #writes = 0;

  /** `queue` is the server's reply. */
  constructor(queue) {
    super();
    Object.assign(this, queue);
    this.byKey = new Map(this.labels.map((label) => [label.key, label]));
    this.drafts = new Drafts(queue.storage);
    this.outbox = new Outbox(queue.storage);
    this.#merge();
    const refresh = poll(() => this.#refresh());
    this.outbox.addEventListener("change", () => {
      this.#writes++;
      this.#dropRefused();
      // A refusal means that this tab is behind, and a ruling changes which labels are disputed.
      if (this.outbox.idle && (this.settling || this.outbox.refused.length)) refresh();
    });
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** `replaces` is the id of the verdict that the label was showing. */
  judge(label, decision, { note, replaces, ...draft }) {
    this.#give({ decision, subject: label.key, content: contentOf(draft), note, replaces });
  }

  /** Takes back the last verdict, and gives it. */
  undo() {
    const last = this.#history.at(-1);
    if (last) this.#give({ decision: "undo", subject: last.id });
    return last;
  }

  async #refresh() {
    const writes = this.#writes;
    const url = `/api/verdicts?storage=${this.storage}&known=${this.revision}`;
    const latest = await get(url).catch(() => null); // The outbox reports a server that is down.
    // A reply that crossed one of this tab's own verdicts may lack it.
    if (latest && writes === this.#writes) {
      Object.assign(this, latest);
      this.#merge();
      this.dispatchEvent(new Event("refresh"));
    }
    return LOOK_AGAIN;
  }

  /** What the server has, and then what is on its way there. */
  #merge() {
    const saved = new Set(this.verdicts.map(({ id }) => id));
    const unsent = this.outbox.items
      .filter(({ verdict, refusal }) => !refusal && !saved.has(verdict.id))
      .map(({ verdict }) => verdict);
    this.#given = [...this.verdicts, ...unsent];
    this.#count();
  }

  #give(fields) {
    const verdict = { id: newId(), reviewer: this.reviewer, ruling: this.settling, ...fields };
    this.#given.push(verdict);
    this.outbox.add(verdict);
    this.#count();
  }

  /** A verdict that the server refuses does not count, unless it is tried again. */
  #dropRefused() {
    const changed = this.outbox.items.filter(
      ({ verdict, refusal }) => Boolean(refusal) === this.#given.includes(verdict),
    );
    for (const { verdict, refusal } of changed) {
      this.#given = this.#given.filter(({ id }) => id !== verdict.id);
      if (!refusal) this.#given.push(verdict);
    }
    if (changed.length) this.#count();
  }

  #count() {
    const undone = new Set(
      this.#given.filter(({ decision }) => decision === "undo").map(({ subject }) => subject),
    );
    this.#history = this.#given.filter(
      ({ id, subject }) => this.byKey.has(subject) && !undone.has(id),
    );
    this.latest = new Map(this.#history.map((verdict) => [verdict.subject, verdict]));
    this.dispatchEvent(new Event("change"));
  }
}
