// The review page: its frame, its three views, and what it shows when no label is open.

import { get } from "../api.js";
import { button, el, fill } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { dialog, sentence, skeleton, state } from "../notices.js";
import { count, failedState, pageButtons, whole } from "../parts.js";
import { Editor } from "./editor.js";
import { Session } from "./session.js";
import { Queue } from "./queue.js";
import { showAgreement, showExport } from "./results.js";
import { savingState } from "./saving.js";
import { bindShortcuts } from "./shortcuts.js";

const VIEWS = { labels: "Labels", agreement: "Agreement", export: "Export" };
const root = document.getElementById("app");

const go = (view) => (location.hash = view);
const here = () =>
  Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "labels";
const bar = (title, ...more) =>
  el(
    "header",
    { class: "bar review-bar" },
    el(
      "h1",
      { class: "brand" },
      el("img", { src: "/static/icon.svg", alt: "longear", width: 26 }),
      el("span", { class: "clipped" }, title),
    ),
    more,
  );

async function start() {
  fill(
    root,
    bar("Review"),
    el(
      "main",
      { class: "work" },
      el("div", { class: "queue" }, skeleton(12)),
      el("div", { class: "editor-sheet" }, skeleton(6)),
    ),
  );
  const failed = (error) =>
    fill(root, bar("Review"), failedState("The labels cannot be loaded", error, start));
  get("/api/queue").then((queue) => show(new Session(queue)), failed);
}

function show(session) {
  const queue = new Queue(session);
  const editor = new Editor(session, queue);
  const idle = el("div", { class: "idle" });
  const work = el("main", { class: "work" }, queue.element, editor.element, idle);
  const views = {
    labels: work,
    agreement: el("main", { class: "results" }),
    export: el("main", { class: "results" }),
  };
  const links = Object.entries(VIEWS).map(([view, name]) =>
    el("a", { href: `#${view}`, onclick: (event) => event.detail && event.target.blur() }, name),
  );
  const showKeys = bindShortcuts({ editor, queue, working: () => here() === "labels", go });
  const { word, banner } = savingState(session);
  const drawer = iconButton(
    "describe",
    "Show or hide the queue",
    () => (go("labels"), work.classList.toggle("listing")),
    { class: "quiet round narrow-only" },
  );
  const who = el(
    "span",
    { class: "who clipped" },
    session.reviewer,
    session.settling && el("b", {}, "settling"),
  );
  const tools = el(
    "div",
    { class: "review-tools" },
    word,
    notesButton(session.notes),
    who,
    pageButtons(showKeys),
    drawer,
  );
  fill(
    root,
    bar(session.set, el("nav", { class: "views" }, links), tools),
    banner,
    Object.values(views),
  );
  document.title = `${session.set} · review · longear`;

  const route = () => {
    for (const [name, view] of Object.entries(views)) view.hidden = name !== here();
    for (const link of links) link.ariaCurrent = link.hash === `#${here()}` ? "page" : null;
    editor.stage?.player.pause();
    if (here() === "agreement") showAgreement(views.agreement);
    if (here() === "export") showExport(views.export, session);
  };
  queue.addEventListener("open", ({ detail: { play } }) => {
    [editor.element.hidden, idle.hidden] = [!queue.current, Boolean(queue.current)];
    if (play) work.classList.remove("listing");
    if (!queue.current) fill(idle, idleState(session, queue, editor));
    editor.open(queue.current, play);
  });
  // The figures are of saved verdicts, so they follow the last one in.
  session.outbox.addEventListener(
    "change",
    () => session.outbox.items.length || here() === "labels" || route(),
  );
  session.addEventListener("refresh", () => here() === "agreement" && route());
  addEventListener("hashchange", route);
  route();
  queue.filter();
  session.outbox.send();
}

function notesButton(notes) {
  const list = () =>
    dialog(
      "Parts of the set that cannot be read",
      notes.map((note) => el("p", { class: "note-line" }, sentence(note))),
    );
  return (
    notes.length > 0 &&
    button([icon("warning"), count(notes.length, "problem")], list, {
      class: "small quiet bad problems",
    })
  );
}

function idleState(session, queue, editor) {
  const left = session.labels.length - session.latest.size;
  const onward = (name, filter) => button(name, () => queue.reset(filter), { class: "primary" });
  const actions = (...buttons) =>
    el(
      "div",
      { class: "actions" },
      buttons,
      session.canUndo && button("Undo the last", () => editor.undo()),
    );
  const toExport = button("Go to the export", () => go("export"), { class: "primary" });
  if (!session.labels.length) {
    return state(
      "wave",
      "Nothing to review yet",
      el(
        "p",
        {},
        "This set has no labels. Make some with ",
        el("code", {}, "longear data tasks"),
        ", then reload.",
      ),
    );
  }
  if (queue.state.value === "Disputed" && !queue.narrowed) {
    return state(
      "check",
      "No disputes are left",
      "Wherever several people judged a label, they agree or a ruling stands.",
      actions(toExport),
    );
  }
  if (!left && (queue.shown.length || (queue.state.value === "To do" && !queue.narrowed))) {
    const accepted = [...session.latest.values()].filter(
      ({ decision }) => decision === "accept",
    ).length;
    const summary = `You accepted ${count(accepted, "label")} and rejected ${whole(session.labels.length - accepted)}.`;
    return state("check", "Every label is judged", summary, actions(toExport));
  }
  const rest = left
    ? onward(`Go on to the other ${whole(left)}`, "To do")
    : onward("Show everything", "Everything");
  if (queue.shown.length)
    return state(
      "check",
      "These are all judged",
      "Nothing is left under these filters.",
      actions(rest),
    );
  return state(
    "search",
    "No labels match",
    "Nothing passes these filters.",
    el("div", { class: "actions" }, onward("Clear the filters", left ? "To do" : "Everything")),
  );
}

start();
