// Verdicts on their way to the server. Each stays in the browser's storage until it is saved, so
// neither a failure nor a closed tab loses it. A "change" event follows every step.

import { post } from "../api.js";

const RETRY = 3000; // milliseconds
const REFUSALS = [400, 413, 422]; // The verdict itself is at fault, and holds up no other.

export class Outbox extends EventTarget {
  /** `{verdict, order, refusal}`, oldest first. */
  items;
  /** Why nothing can be saved just now. */
  failure = null;
  #prefix;
  #sending = false;
  #timer = 0;

  constructor(storage) {
    super();
    this.#prefix = `review ${storage} `;
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
    this.items = keys.map((key) => JSON.parse(localStorage[key])).sort((a, b) => a.order - b.order);
    addEventListener("beforeunload", (event) => this.troubled && event.preventDefault());
  }

  get refused() {
    return this.items.filter((item) => item.refusal);
  }

  /** Whether nothing is being sent, or waits to be. */
  get idle() {
    return !this.#sending && this.items.every((item) => item.refusal);
  }

  get troubled() {
    return Boolean(this.failure || this.refused.length);
  }

  add(verdict) {
    const item = { verdict, order: Math.max(Date.now(), (this.items.at(-1)?.order ?? 0) + 1) };
    this.items.push(item);
    try {
      localStorage[this.#prefix + verdict.id] = JSON.stringify(item);
    } catch {
      // With the storage full it is still sent from memory, and leaving the page asks first.
    }
    this.send();
  }

  retry() {
    for (const item of this.items) item.refusal = null;
    this.send();
  }

  discardRefused() {
    for (const item of this.refused) this.#remove(item);
    this.#tell();
  }

  /** One at a time and in order, since a later verdict may replace or undo an earlier. */
  async send() {
    if (this.#sending) return this.#tell();
    this.#sending = true;
    this.#tell();
    clearTimeout(this.#timer);
    let item;
    while ((item = this.items.find(({ refusal }) => !refusal)) && (await this.#deliver(item)))
      this.#tell();
    this.#sending = false;
    if (this.failure) this.#timer = setTimeout(() => this.send(), RETRY);
    this.#tell();
  }

  async #deliver(item) {
    try {
      await post("/api/verdicts", item.verdict);
      // A refused verdict that was sent again later would overrule this newer one.
      const replaced = this.refused.filter(
        ({ verdict }) => verdict.subject === item.verdict.subject,
      );
      for (const done of [item, ...replaced]) this.#remove(done);
      this.failure = null;
    } catch (error) {
      if (REFUSALS.includes(error.status)) [item.refusal, this.failure] = [error.message, null];
      else this.failure = error.message;
    }
    return !this.failure;
  }

  #remove(item) {
    this.items = this.items.filter((other) => other !== item);
    localStorage.removeItem(this.#prefix + item.verdict.id);
  }

  #tell() {
    this.dispatchEvent(new Event("change"));
  }
}
