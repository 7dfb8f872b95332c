// A search or a question through every recording. A match can be heard in place, or opened.
// It says which recordings were left out, and asks again as they become ready.

import { post } from "../api.js";
import { arrange, button, el, fill } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { answerText, awaiting, isQuestion, matchLink, noteLines } from "../matches.js";
import { state, toast } from "../notices.js";
import { count, failedState, pathOf, whole } from "../parts.js";
import { Player } from "../player.js";
import { saveHits } from "../recording/exports.js";

const WHY = { missing: "its file is gone", failed: "it could not be indexed" };
const MOST_NAMED = 3; // of the recordings that were left out

export class Search {
  #lead = el("div", { class: "lead" });
  #leftOut = el("p", { class: "note", hidden: true });
  #list = el("ol");
  element = el(
    "section",
    { class: "library-results", "aria-label": "Results" },
    this.#leftOut,
    this.#lead,
    this.#list,
  );
  #query = "";
  #searchable = null; // the recordings that the results are from, and their revisions
  #outdated = false;
  #rows = new Map();
  #running = null;
  #heard = null;

  constructor(signal) {
    signal.addEventListener("abort", () => this.#stop());
  }

  run(query) {
    this.#stop();
    this.#query = query;
    this.element.hidden = !query;
    if (query) this.#ask();
  }

  /** Takes the library's rows, whenever they have been looked at. */
  follow(recordings) {
    const ready = recordings.filter(({ state }) => state === "indexed");
    const absent = recordings.filter(({ state }) => state !== "indexed");
    const named = absent
      .slice(0, MOST_NAMED)
      .map((each) => `${pathOf(each)} (${WHY[each.state] ?? "not indexed yet"})`);
    const rest = absent.length > MOST_NAMED ? ` and ${whole(absent.length - MOST_NAMED)} more` : "";
    fill(this.#leftOut, `Not searched: ${named.join(", ")}${rest}.`).hidden = !absent.length;
    const searchable = JSON.stringify(ready.map((each) => [pathOf(each), each.id, each.revision]));
    this.#outdated ||= this.#searchable !== null && searchable !== this.#searchable;
    this.#searchable = searchable;
    if (this.#query && this.#outdated && !this.#running) this.#ask(true);
  }

  /** Asked `again`, the rows that are still results stay as they are, and go on playing. */
  async #ask(again = false) {
    const query = this.#query;
    const { signal } = (this.#running = new AbortController());
    const { element, task } = awaiting(signal);
    this.#outdated = false;
    if (!again) this.#present([element], []);
    const url = isQuestion(query) ? "/api/ask" : "/api/find";
    const found = await post(url, { query, task }, signal).catch((error) => error);
    if (signal.aborted) return;
    this.#running = null;
    if (found instanceof Error)
      this.#present([failedState("The search failed", found, () => this.run(query))], []);
    else this.#present(lead(found), found.matches);
  }

  #present(parts, matches) {
    const kept = (match) => {
      const key = JSON.stringify({ ...match, score: 0 });
      return [key, this.#rows.get(key) ?? this.#row(match)];
    };
    this.#rows = new Map(matches.map(kept));
    fill(this.#lead, parts);
    arrange(this.#list, [...this.#rows.values()]);
  }

  #row(match) {
    const play = iconButton("play", "Play here", () => this.#hear(match, play), { class: "round" });
    return el("li", {}, play, matchLink(match, this.#query));
  }

  #hear(match, control) {
    const again = this.#heard?.match === match && this.#heard.player.playing;
    this.#silence();
    if (again) return;
    const player = new Player(`/api/recordings/${match.id}/audio`, match.end);
    const show = () => {
      fill(control, icon(player.playing ? "pause" : "play"));
      control.title = control.ariaLabel = player.playing ? "Stop" : "Play here";
    };
    player.addEventListener("state", show);
    player.addEventListener("failure", () => toast("The audio cannot be played.", null, "failure"));
    this.#heard = { match, player };
    player.play(match.start, match.end);
  }

  #silence() {
    this.#heard?.player.close();
    this.#heard = null;
  }

  #stop() {
    this.#running?.abort();
    this.#running = null;
    this.#silence();
  }
}

/** What stands above the matches. */
function lead({ answer, matches, more, notes = [] }) {
  if (answer) return [answerText(answer)];
  if (!matches.length) {
    const why = notes.length ? noteLines(notes) : ["Try other words: the search goes by meaning."];
    return [state("search", "Nothing found", ...why)];
  }
  const files = count(new Set(matches.map(({ id }) => id)).size, "recording");
  const rest = more ? "; there are more" : "";
  const found = `${count(matches.length, "result")} in ${files}, best first${rest}.`;
  const save = button(
    "Save as CSV",
    () => saveHits(matches.map((match) => ({ ...match, name: pathOf(match) }))),
    { class: "quiet small muted" },
  );
  const tally = el("p", { class: "muted spacer", role: "status" }, found);
  return [el("div", { class: "actions" }, tally, save), noteLines(notes)];
}
