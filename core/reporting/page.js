"use strict";
// Users' text reaches the page only through `element`, which makes text nodes of it.

const PAGE_SIZE = 25, SLOTS_SHOWN = 16, RANKS_SHOWN = 6;
const STATUSES = { accepted: "Accepted", nothing_accepted: "Nothing usable", failed: "Failed" };
const FAILURES = {
  bad_input: "Bad input", crash: "Crashed", timeout: "Timed out", cannot_write: "Cannot write", bug: "Bug",
};
const MOTIONS = {
  passed: "✓ Motion passed", failed: "✕ Motion failed", generated: "Not yet checked", stale: "Stale motion",
  generation_failed: "✕ Kimodo failed", unreadable: "✕ Unreadable",
};
const OF_A_MOTION = "motion:";
const NO_SOCKET = "no_socket_found";
const ORDERS = {
  name: (a, b) => collator.compare(a.folder, b.folder),
  rejected: (a, b) => b.rejected - a.rejected,
  seconds: (a, b) => b.seconds - a.seconds,
};
const FIELDS = ["search", "status", "reason", "action", "order"];

const collator = new Intl.Collator("en", { numeric: true });
const byId = (id) => document.getElementById(id);
const figure = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const plain = (code) => code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");
const folded = (text) => text.normalize().toLowerCase();
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const named = (names, key) => (Object.hasOwn(names, key) ? names[key] : plain(key));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), typeof properties === "string" ? { className: properties } : properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

function duration(seconds) {
  if (seconds < 90) return `${seconds.toFixed(1)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

// Reading

function readMotion([status, repaired, codes, sentence, suggestion]) {
  return { status, repaired, codes, sentence, suggestion, judged: status === "passed" || status === "failed" };
}

function readSlot([action, object, name, accepted, link, code, suggestion, sentences, kind, motion], index) {
  return {
    index, action, object, name, accepted, link, code: accepted ? "" : code, suggestion, sentences, kind,
    motion: motion && readMotion(motion),
  };
}

function readScene(block, index) {
  const scene = {
    index, scene: "", folder: "", status: "failed", error: "", failure: "", accepted: 0, rejected: 0, seconds: 0,
    warnings: [], slots: [], refusals: [], refused: 0, reasons: {}, ...JSON.parse(block.textContent),
  };
  scene.slots = scene.slots.map(readSlot);
  // What went wrong with the scene as a whole, as against with one of its slots.
  scene.causes = Object.keys(scene.reasons);
  if (scene.status === "failed") scene.causes = [`${scene.failure || "failed"}: ${pattern(scene)}`];
  else if (!scene.accepted && !scene.rejected) scene.causes = [NO_SOCKET];
  return scene;
}

// An error without its paths, names and numbers, so that like failures are counted together.
function pattern({ scene, error }) {
  return (error.startsWith(`${scene}: `) ? error.slice(scene.length + 2) : error)
    .replace(/(?<!\w)'[^']*'|"[^"]*"|\S*[\\/]\S*[^\s:,;]|\S+\.[a-z]{3,5}\b/g, "…")
    .replace(/(?<![\w-])\d(?:[\d.,]*\d)?/g, "N")
    .replace(/…(?:, …)+/g, "…")
    .replace(/^(?:…: )+/, "");
}

const batch = JSON.parse(byId("batch").textContent);
const scenes = Array.from(document.querySelectorAll(".scene-data"), readScene);
const form = byId("filters");
let state = {}, found = [];

function ranked() {
  const reasons = new Map(), failures = new Map();
  const add = (ranks, key, count, title, example) => {
    if (!ranks.has(key)) ranks.set(key, { key, count: 0, title, example });
    ranks.get(key).count += count;
  };
  for (const scene of scenes) {
    for (const slot of scene.slots) if (slot.code) add(reasons, slot.code, 1, plain(slot.code), `e.g. ${slot.sentences[0]}`);
    for (const key of scene.causes) {
      if (scene.status === "failed") add(failures, key, 1, named(FAILURES, scene.failure || "failed"), pattern(scene));
      else if (key === NO_SOCKET) add(reasons, key, 1, plain(key), "Scenes with no slot to try");
      else add(reasons, key, scene.reasons[key], plain(key), "");
    }
  }
  return [reasons, failures].map((ranks) => [...ranks.values()].sort((a, b) => b.count - a.count));
}

// For each action and for each check that some motion failed: how many of the judged clips pass.
function passRates() {
  const judged = scenes.flatMap((scene) => scene.slots).filter((slot) => slot.motion?.judged);
  const actions = new Map(), checks = new Map();
  for (const { action, motion } of judged) {
    if (!actions.has(action)) actions.set(action, { name: action, passed: 0, count: 0 });
    actions.get(action).count += 1;
    actions.get(action).passed += motion.status === "passed";
    for (const code of motion.codes) {
      if (!checks.has(code)) checks.set(code, { name: code, passed: judged.length, count: judged.length });
      checks.get(code).passed -= 1;
    }
  }
  return [actions, checks].map((rates) => [...rates.values()].sort((a, b) => a.passed / a.count - b.passed / b.count));
}

// Filtering

function matches() {
  const words = folded(state.search).split(/\s+/).filter(Boolean);
  const slotStatus = { accepted_slots: 1, rejected_slots: 0 }[state.status];
  const motionStatus = state.status.startsWith(OF_A_MOTION) && state.status.slice(OF_A_MOTION.length);
  const bySlot = slotStatus !== undefined || motionStatus;
  const result = [];
  for (const scene of scenes) {
    if (state.status === "warned" ? !scene.warnings.length : state.status && !bySlot && scene.status !== state.status) continue;
    if (words.length) {
      scene.text ??= folded([scene.scene, scene.folder, scene.error, ...scene.warnings, ...scene.refusals.flat()].join("\n"));
    }
    const missing = words.filter((word) => !scene.text.includes(word));
    const reason = scene.causes.includes(state.reason) ? "" : state.reason;
    if (!missing.length && !reason && !state.action && !bySlot) {
      result.push({ scene, slots: scene.slots });
      continue;
    }
    const slots = scene.slots.filter((slot) =>
      (!reason || slot.code === reason || slot.motion?.codes.some((code) => OF_A_MOTION + code === reason)) &&
      (!motionStatus || slot.motion?.status === motionStatus) && (!state.action || slot.action === state.action) &&
      (slotStatus === undefined || slot.accepted === slotStatus) &&
      missing.every((word) => (slot.text ??= folded([slot.action, slot.object, slot.kind, slot.name, slot.code, ...slot.sentences, slot.motion?.sentence].join("\n"))).includes(word)));
    if (slots.length) result.push({ scene, slots });
  }
  return Object.hasOwn(ORDERS, state.order) ? result.sort((a, b) => ORDERS[state.order](a.scene, b.scene)) : result;
}

// The address holds the filters, so that a view survives a reload, a visit to a picture, and being sent to someone.
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  state = Object.fromEntries([...FIELDS, "page"].map((key) => [key, given.get(key) ?? ""]));
  show();
}

function change(changes) {
  state = { ...state, page: "", ...changes };
  show();
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`);
}

const only = (changes) => change({ search: "", status: "", reason: "", action: "", ...changes });

// Showing

function filterButton(className, key, value, ...children) {
  const button = element("button", { className, onclick: () => only({ [key]: state[key] === value ? "" : value }) }, ...children);
  Object.assign(button.dataset, { key, value });
  return button;
}

// Fills a box with the first few items, and a button for the rest.
function fill(box, items, few, view, limit = few) {
  const more = () => fill(box, items, few, view, limit + 200);
  box.replaceChildren(...items.slice(0, limit).map(view));
  if (items.length > limit) box.append(element("button", { className: "more", onclick: more }, `${figure(items.length - limit)} more`));
  return box;
}

function showMotions([actions, checks]) {
  const clips = scenes.flatMap((scene) => scene.slots).filter((slot) => slot.accepted);
  if (!clips.some((slot) => slot.motion)) return;
  byId("motions").hidden = false;
  for (const [id, key, prefix, rates] of [["by-action", "action", "", actions], ["by-check", "reason", OF_A_MOTION, checks]]) {
    fill(byId(id), rates, RANKS_SHOWN, ({ name, passed, count }) => {
      const row = filterButton("rank accepted", key, prefix + name, element("span", "", plain(name)),
        element("span", "faint", `${figure(passed)} of ${figure(count)}`), element("strong", "", `${(Math.floor((1000 * passed) / count) / 10).toFixed(1)}%`));
      row.style.setProperty("--share", `${(100 * passed) / count}%`);
      return row;
    });
  }
  if (!checks.length) byId("by-check").append(element("p", "faint", actions.length ? "No motion failed a check." : "No motion has been checked."));
  const repaired = sum(clips, (slot) => slot.motion?.repaired ?? 0), waiting = sum(clips, (slot) => !slot.motion?.judged);
  byId("waiting").textContent = [repaired && `${figure(repaired)} passed after repair`, waiting && `${counted(waiting, "clip")} without a verdict`].filter(Boolean).join(" · ");
}

function showSummary() {
  document.title = `${batch.name} · Smart Sockets report`;
  byId("title").textContent = batch.name;
  byId("about").textContent = `Smart Sockets ${batch.version} · ${batch.made} · ${duration(sum(scenes, (s) => s.seconds))} of work`;
  const total = (status, count, title, note) => filterButton(`total ${status}`, "status", status,
    element("strong", "", figure(count)), element("span", "", title), element("span", "faint", note));
  const notes = {
    accepted: `gave ${counted(sum(scenes, (s) => s.accepted), "clip")}`,
    nothing_accepted: "ran well, but no slot passed",
    failed: "could not be processed",
  };
  const slots = sum(scenes, (s) => s.accepted + s.rejected), rejected = sum(scenes, (s) => s.rejected);
  byId("totals").append(total("", scenes.length, scenes.length === 1 ? "Scene" : "Scenes", `${counted(slots, "slot")}, ${figure(rejected)} rejected`));
  for (const [status, title] of Object.entries(STATUSES)) {
    const count = sum(scenes, (s) => s.status === status);
    byId("totals").append(total(status, count, title, notes[status]));
    if (count) byId("share").append(element("div", { className: status, style: `flex-grow: ${count}` }));
  }
  const [reasons, failures] = ranked();
  for (const [id, tone, ranks, none] of [["reasons", "rejected", reasons, "No slot was rejected."], ["failures", "failed", failures, "No scene failed."]]) {
    fill(byId(id), ranks, RANKS_SHOWN, ({ key, count, title, example }) => {
      const row = filterButton(`rank ${tone}`, "reason", key,
        element("span", "", title), element("span", { className: "faint", title: example }, example), element("strong", "", figure(count)));
      row.style.setProperty("--share", `${(100 * count) / ranks[0].count}%`);
      return row;
    });
    if (!ranks.length) byId(id).append(element("p", "faint", none));
  }
  const rates = passRates();
  showMotions(rates);
  const motions = byId("motions").hidden ? [] : Object.entries(MOTIONS).map(([key, text]) => [OF_A_MOTION + key, text.replace(/^[✓✕] /, "")]);
  const options = (name, pairs) => form.elements[name].append(...pairs.map(([value, text]) => new Option(text, value)));
  options("status", [["", "Any status"], ...Object.entries(STATUSES), ["warned", "With warnings"],
    ["accepted_slots", "Accepted slots only"], ["rejected_slots", "Rejected slots only"], ...motions]);
  options("reason", [["", "Any reason"], ...reasons.map((rank) => [rank.key, rank.title]),
    ...rates[1].map(({ name }) => [OF_A_MOTION + name, `Motion: ${plain(name)}`]),
    ...failures.slice(0, 200).map((rank) => [rank.key, `${rank.title}: ${rank.example.slice(0, 60)}`])]);
  const actions = new Set(scenes.flatMap((scene) => scene.slots.map((slot) => slot.action)));
  options("action", [["", "Any action"], ...[...actions].filter(Boolean).sort().map((action) => [action, plain(action)])]);
}

function motionView({ status, repaired, sentence, suggestion }) {
  const tone = status === "passed" ? "" : named(MOTIONS, status).startsWith("✕") ? "rejected" : "waiting";
  return [
    element("p", `motion ${tone}`, repaired ? "✓ Motion repaired" : named(MOTIONS, status)),
    sentence && element("p", "sentence", sentence),
    suggestion && element("p", "faint", suggestion),
  ];
}

function slotView(scene, slot, pictures) {
  const picture = pictures[slot.index] && element("img", { src: `data:image/webp;base64,${pictures[slot.index]}`, alt: `${slot.action} ${slot.object}` });
  const [sentence, ...others] = slot.sentences;
  const verdict = slot.accepted ? (sentence ? "✓ Accepted anyway" : "✓ Accepted") : `✕ ${plain(slot.code || "rejected")}`;
  const title = slot.kind || slot.object;
  const object = slot.link ? element("a", { href: `./${scene.link}/${slot.link}/`, title: "Open the clip's folder" }, title) : title;
  return element("div", `slot ${slot.accepted ? "accepted" : "rejected"}${sentence || slot.motion?.sentence ? " explained" : ""}`,
    element("div", "picture", picture),
    element("div", "words",
      element("p", "object", object),
      slot.kind && element("p", "faint", slot.object),
      element("p", "faint", `${slot.index + 1} · ${slot.action} · ${slot.name}`),
      element("p", "verdict", verdict),
      sentence && element("p", "sentence", sentence),
      slot.motion ? motionView(slot.motion) : [],
      slot.suggestion && element("p", "faint", slot.suggestion),
      others.length && element("details", "", element("summary", "", counted(others.length, "more reason")), others.map((text) => element("p", "", text)))));
}

function sceneView({ scene, slots }) {
  const failed = scene.status === "failed";
  const pictures = loaded() ? JSON.parse(byId(`pictures-${scene.index}`)?.textContent ?? "[]") : [];
  const tally = failed ? named(FAILURES, scene.failure || "failed") : `${scene.accepted} accepted, ${scene.rejected} rejected`;
  const refusals = scene.refusals.map(([name, why]) => element("li", "", element("span", "object", name), `: ${why}`));
  if (scene.refused > refusals.length) refusals.push(element("li", "faint", `and ${figure(scene.refused - refusals.length)} more in report.json`));
  // Only the first few cards show, and those that need mending must be among them.
  const rejectedFirst = [...slots].sort((a, b) => a.accepted - b.accepted);
  const list = refusals.length && element("ul", "refusals", refusals);
  return element("article", `scene ${Object.hasOwn(STATUSES, scene.status) ? scene.status : ""}`,
    element("header", "",
      element("span", "status", named(STATUSES, scene.status)),
      element("h3", "", scene.folder || scene.scene),
      element("span", "path faint", scene.scene),
      element("span", "faint", `${tally} · ${duration(scene.seconds)}`),
      scene.overview && element("a", { href: `./${scene.link}/overview.png` }, "Overview"),
      scene.link && element("a", { href: `./${scene.link}/` }, "Folder")),
    scene.error && element("p", "error", scene.error),
    scene.unread && element("p", "note", `No details: ${scene.unread}`),
    scene.warnings.map((warning) => element("p", "note", `Warning: ${warning}`)),
    scene.causes.includes(NO_SOCKET) && element("p", "note", "No socket was found, so there was nothing to try."),
    slots.length && fill(element("div", "slots"), rejectedFirst, SLOTS_SHOWN, (slot) => slotView(scene, slot, pictures)),
    list && (scene.slots.length ? element("details", "refusals", element("summary", "faint", `${counted(scene.refused, "object")} without a socket`), list) : list));
}

function showPager(nav, page, pages) {
  const go = (to) => {
    change({ page: String(to) });
    if (byId("list-top").getBoundingClientRect().top < 0) byId("list-top").scrollIntoView();
  };
  const step = (text, to) => element("button", { disabled: to < 1 || to > pages, onclick: () => go(to) }, text);
  const field = element("input", { type: "number", min: 1, max: pages, value: page, ariaLabel: "Page", onchange: () => go(field.value) });
  nav.replaceChildren(...(pages > 1 ? [step("Previous", page - 1), field, `of ${figure(pages)}`, step("Next", page + 1)] : []));
}

function show() {
  found = matches();
  const pages = Math.ceil(found.length / PAGE_SIZE), page = Math.max(1, Math.min(parseInt(state.page) || 1, pages));
  for (const key of FIELDS) if (form.elements[key].value !== state[key]) form.elements[key].value = state[key];
  for (const button of document.querySelectorAll("[data-key]")) {
    button.setAttribute("aria-pressed", Boolean(button.dataset.value) && state[button.dataset.key] === button.dataset.value);
  }
  byId("found").textContent = found.length
    ? `${figure(found.length)} of ${counted(scenes.length, "scene")}, with ${counted(sum(found, (match) => match.slots.length), "slot")}`
    : "No scene matches.";
  byId("scenes").replaceChildren(...found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(sceneView));
  for (const nav of document.querySelectorAll(".pager")) showPager(nav, page, pages);
}

function savePaths() {
  const href = URL.createObjectURL(new Blob(found.map((match) => `${match.scene.scene}\n`), { type: "text/plain" }));
  element("a", { href, download: "scenes.txt" }).click();
}

// The thumbnails follow this script, so the list is drawn at once, and again when they have all arrived.
const loaded = () => document.readyState !== "loading";
showSummary();
readAddress();
form.oninput = ({ target }) => change({ [target.name]: target.value });
form.onsubmit = (event) => event.preventDefault();
byId("clear").onclick = () => only({ order: "" });
byId("save").onclick = savePaths;
addEventListener("hashchange", readAddress);
addEventListener("DOMContentLoaded", show);
