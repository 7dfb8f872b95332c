// Edits that have no verdict yet, by label's key. The browser's storage keeps them over a reload.
// Event: "change".

export class Drafts extends EventTarget {
  #prefix;
  #drafts;

  constructor(storage) {
    super();
    this.#prefix = `draft ${storage} `;
    const stored = Object.entries(localStorage).filter(([name]) => name.startsWith(this.#prefix));
    this.#drafts = new Map(
      stored.map(([name, text]) => [name.slice(this.#prefix.length), JSON.parse(text)]),
    );
  }

  get(key) {
    return this.#drafts.get(key);
  }

  keys() {
    return [...this.#drafts.keys()];
  }

  set(key, draft) {
    this.#drafts.set(key, draft);
    try {
      localStorage[this.#prefix + key] = JSON.stringify(draft);
    } catch {
      // With the storage full, the draft lasts as long as the page does.
    }
    this.dispatchEvent(new Event("change"));
  }

  delete(key) {
    if (!this.#drafts.delete(key)) return;
    localStorage.removeItem(this.#prefix + key);
    this.dispatchEvent(new Event("change"));
  }
}
