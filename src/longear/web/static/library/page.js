// The library: its recordings as they are indexed, or the results of a search through them all.

import { get, post } from "../api.js";
import { arrange, button, el, fill, setText } from "../dom.js";
import { icon } from "../icons.js";
import { bindKeys } from "../keys.js";
import { here, libraryLink, recordingLink } from "../links.js";
import { isQuestion } from "../matches.js";
import { complain, sentence, skeleton, state } from "../notices.js";
import { count, failedState, pageButtons, poll, searchBox } from "../parts.js";
import { length } from "../time.js";
import { Rows } from "./rows.js";
import { Search } from "./search.js";
import { chooseFiles, uploads } from "./uploads.js";

const BUSY = 700; // milliseconds between looks at the library while something is being indexed
const IDLE = 4000;

export function showLibrary(root, signal) {
  const box = searchBox("Search every recording, or ask", "Find", (query) => {
    if (query === here().query) route();
    else location.hash = libraryLink(query);
  });
  const rows = new Rows(() => refresh());
  const search = new Search(signal);
  const [title, facts, tools] = [
    el("h1"),
    el("p", { class: "muted" }),
    el("div", { class: "actions" }),
  ];
  const trouble = el("p", { class: "banner", role: "alert", hidden: true });
  const listing = el("div", {}, skeleton(6));
  const add = button([icon("plus"), "Add recordings"], chooseFiles, { class: "primary" });
  const pause = button("", () =>
    post("/api/indexing", { paused: !library.paused }).then(refresh, complain),
  );
  let library = null;

  const showKeys = bindKeys(
    {
      Library: [
        ["Search", { "/": () => box.input.select() }],
        ["Add recordings", { A: chooseFiles }],
      ],
    },
    signal,
  );
  const brand = el(
    "a",
    { class: "brand", href: "#/" },
    el("img", { src: "/static/icon.svg", alt: "", width: 26 }),
    "longear",
  );
  fill(
    root,
    el(
      "header",
      { class: "bar" },
      brand,
      el("span", { class: "spacer" }),
      pageButtons(showKeys, signal),
    ),
    el(
      "main",
      { class: "library" },
      el("div", { class: "library-head" }, el("div", {}, title, facts), fill(tools, pause, add)),
      trouble,
      box.element,
      uploads.element,
      search.element,
      listing,
    ),
  );
  tools.hidden = box.element.hidden = true;

  function show() {
    const { name, recordings, paused } = library;
    const ready = recordings.filter(({ state }) => state === "indexed");
    const pending = recordings.filter(({ state }) =>
      ["waiting", "indexing"].includes(state),
    ).length;
    const hours = length(ready.reduce((sum, { duration }) => sum + duration, 0));
    const parts = [
      count(recordings.length, "recording"),
      ready.length && hours,
      pending && `${pending} to index`,
    ];
    document.title = `${name} · longear`;
    setText(title, name);
    setText(facts, parts.filter(Boolean).join(" · "));
    setText(pause, paused ? "Resume indexing" : "Pause indexing");
    [tools.hidden, pause.hidden, box.element.hidden] = [
      !recordings.length,
      !pending,
      !recordings.length,
    ];
    search.follow(recordings);
    rows.show(recordings, paused);
    const wanted = recordings.length ? rows.element : empty;
    arrange(listing, [wanted]);
    return pending && !paused ? BUSY : IDLE;
  }

  const empty = emptyState();
  const refresh = poll(async () => {
    try {
      library = await get("/api/library", signal);
      trouble.hidden = true;
      // A server for one file has no list to show.
      if (library.single && library.recordings.length)
        return location.replace(recordingLink(library.recordings[0].id));
      return show();
    } catch (error) {
      if (!library) fill(listing, failedState("The library cannot be shown", error, refresh));
      else fill(trouble, icon("warning"), sentence(error.message)).hidden = false;
      return IDLE;
    }
  }, signal);

  const nameVerb = () => setText(box.submit, isQuestion(box.input.value) ? "Ask" : "Find");

  function route() {
    const { query } = here();
    box.input.value = query;
    nameVerb();
    listing.hidden = Boolean(query);
    rows.filter("");
    search.run(query);
  }

  box.input.addEventListener("input", () => {
    nameVerb();
    if (here().query && !box.input.value) location.hash = libraryLink();
    else rows.filter(box.input.value);
  });
  uploads.addEventListener("added", refresh, { signal });
  addEventListener("hashchange", route, { signal });
  route();
}

function emptyState() {
  const choose = button([icon("plus"), "Choose files"], chooseFiles, { class: "primary" });
  const words =
    "Interviews, episodes, meetings: audio or video, hours long if need be. " +
    "longear listens once, on this machine, and then you can search every word and sound.";
  return el("div", { class: "drop-here" }, state("wave", "Drop recordings here", words, choose));
}
