// The labels, and this person's verdicts on them, saved or not. Event: "change".

import { Outbox } from "./outbox.js";

export const contentOf = ({ start, end, text, detail }) => ({ start, end, text, detail });

export const same = (a, b) =>
  ["start", "end", "text", "detail"].every((name) => a[name] === b[name]);

// Not `randomUUID`, which a page that is neither local nor HTTPS does not have.
const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

export class Desk extends EventTarget {
  /** By label's key, the verdict that stands. */
  standing = new Map();
  #given; // verdicts and undos, oldest first
  #history = [];

  /** `queue` is the server's reply. */
  constructor(queue) {
    super();
    Object.assign(this, queue);
    this.byKey = new Map(this.labels.map((label) => [label.key, label]));
    this.outbox = new Outbox(queue.desk);
    const saved = new Set(this.verdicts.map(({ id }) => id));
    const unsent = this.outbox.items
      .map(({ verdict }) => verdict)
      .filter(({ id }) => !saved.has(id));
    this.#given = [...this.verdicts, ...unsent];
    this.outbox.addEventListener("change", () => this.#dropRefused());
    this.#count();
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  judge(label, decision, content, note) {
    this.#give({ decision, subject: label.key, content, note });
  }

  /** Takes back the last verdict, and gives it. */
  undo() {
    const last = this.#history.at(-1);
    if (last) this.#give({ decision: "undo", subject: last.id });
    return last;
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
    this.standing = new Map(this.#history.map((verdict) => [verdict.subject, verdict]));
    this.dispatchEvent(new Event("change"));
  }
}
