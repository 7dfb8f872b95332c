// A recording's page: waits until it is indexed, then puts the parts together.

import { get } from "../api.js";
import { button, el, fill } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { here, inFull, recordingLink } from "../links.js";
import { complain, skeleton } from "../notices.js";
import { copy, damageText, pageButtons, pathOf, poll, scriptOf, searchBox } from "../parts.js";
import { Player } from "../player.js";
import { Deck } from "./deck.js";
import { eventsPanel } from "./events.js";
import { showExports } from "./exports.js";
import { showCorrections } from "./history.js";
import { Queries } from "./queries.js";
import { Recording } from "./model.js";
import { speakersPanel } from "./speakers.js";
import { sectionsPanel } from "./sections.js";
import { Selection } from "./selection.js";
import { bindShortcuts } from "./shortcuts.js";
import { Tabs } from "./tabs.js";
import { Transcript } from "./transcript.js";
import { Placeholder } from "./placeholder.js";

const TAIL = 12; // characters at the end of a name that are always shown

export function showRecording(root, id, signal) {
  const outline = el(
    "main",
    { class: "loading" },
    el("div", { class: "deck" }, skeleton(3)),
    skeleton(9),
  );
  fill(root, el("header", { class: "bar" }), outline);
  const placeholder = new Placeholder(id, () => look());
  let recording = null;
  const look = poll(async () => {
    const reply = await get(`/api/recordings/${id}`, signal).catch((error) => error);
    if (signal.aborted || recording) return 0;
    // An earlier id, or one that only says where the file is, gives way to the one that lasts.
    if (reply.id && reply.id !== id) return location.replace(recordingLink(reply.id, here()));
    if (reply.speech) return build(root, (recording = new Recording(reply, signal)), signal);
    if (!placeholder.element.isConnected)
      fill(root, el("header", { class: "bar" }, heading(reply)), placeholder.element);
    return placeholder.show(reply);
  }, signal);
}

function heading({ speech, name, folder, single, id }) {
  const title = id ? pathOf({ folder, name }) : "";
  const letters = [...title]; // Long names often differ only at the end, so it is the middle that goes.
  const [head, tail] = [letters.slice(0, -TAIL), letters.slice(-TAIL)].map((part) => part.join(""));
  document.title = title ? `${title} · longear` : "longear";
  const home = single
    ? el("img", { src: "/static/icon.svg", alt: "longear", width: 26 })
    : el(
        "a",
        { class: "button quiet home", href: "#/", "aria-label": "Library" },
        icon("back"),
        el("span", { class: speech && "wide-only" }, "Library"),
      );
  return el(
    "div",
    { class: "heading" },
    home,
    el(
      "h1",
      { title, "aria-label": title, lang: scriptOf(title) },
      el("span", { class: "clipped" }, head),
      el("span", {}, tail),
    ),
  );
}

function build(root, recording, signal) {
  const player = new Player(`${recording.url}/audio`, recording.duration);
  const page = { recording, player, signal };
  page.deck = new Deck(page);
  page.timeline = page.deck.timeline;
  page.transcript = new Transcript(page);
  page.box = searchBox("Find a moment, or ask a question", "Find", (text) =>
    page.queries.submit(text),
  );
  page.queries = new Queries(page);
  page.selection = new Selection(page);
  page.copyLink = () =>
    copy(
      inFull(recordingLink(recording.id, page.timeline.selection ?? { start: player.time })),
      "Link",
    );
  page.tabs = new Tabs(page.transcript.element, {
    Results: page.queries.results.element,
    Sections: sectionsPanel(page),
    Speakers: speakersPanel(page),
    Events: eventsPanel(page),
  });
  page.tabs.onopen = (name) => name === "Transcript" && page.transcript.reveal();
  const damage = damageText(recording.damage, recording.duration) || null;
  const tools = el(
    "div",
    { class: "tools" },
    iconButton("history", "Corrections (H)", () => showCorrections(page)),
    iconButton("link", "Copy a link to this moment (C)", page.copyLink),
    pageButtons(bindShortcuts(page), signal),
    button(
      [icon("clip"), el("span", { class: "wide-only" }, "Export")],
      () => showExports(recording),
      { "aria-label": "Export" },
    ),
  );
  fill(
    root,
    el("header", { class: "bar recording-bar" }, heading(recording), page.box.element, tools),
    el(
      "main",
      { class: "recording" },
      damage && el("p", { class: "banner" }, icon("warning"), damage),
      page.deck.element,
      page.selection.element,
      page.tabs.element,
    ),
  );
  reportStops(player);
  signal.addEventListener("abort", () => player.close());
  keepAddress(page);
  recording.loadSections();
}

function reportStops(player) {
  let notice = null;
  player.addEventListener("failure", () => {
    notice = complain(
      new Error("the audio stopped; check that longear is running and the file is there"),
    );
  });
  player.addEventListener("state", () => player.playing && !player.waiting && notice?.remove());
}

/** Goes where the address says, and keeps the address at the moment, so a reload loses nothing. */
function keepAddress({ recording, player, timeline, signal }) {
  const { id } = here();
  const arrive = () => {
    const { start, end } = here();
    if (!(start >= 0)) return;
    timeline.selection = end > start ? { start, end: Math.min(end, recording.duration) } : null;
    // A match that was clicked plays; a link that was merely opened may not.
    if (end > start && navigator.userActivation.isActive) player.play(start, end);
    else player.seek(start);
  };
  let timer = 0;
  const note = () => {
    clearTimeout(timer); // Browsers ration changes to the address.
    const link = () => recordingLink(id, player.time ? { start: player.time } : {});
    timer = setTimeout(() => signal.aborted || history.replaceState(null, "", link()), 500);
  };
  arrive();
  addEventListener("hashchange", arrive, { signal });
  player.addEventListener("jump", note);
  player.addEventListener("state", note);
}
