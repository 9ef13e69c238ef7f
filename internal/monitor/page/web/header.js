// The top of the page: the executor's state, what it does now, and why it last stopped.
import { byId, element, set, setText, sync } from "./dom.js";
import { clock, dateAndClock, joined, span } from "./words.js";

const linkTones = { live: "success", recording: "running", lost: "error" };
const losers = { story: "in ticks that looped", page: "by slow browsers", recording: "by the disk" };

export function showLink(link, why) {
  const textContent = link === "lost" ? why || "connection lost; trying again" : link;
  set(byId("link"), { textContent, className: `pill ${linkTones[link] ?? ""}` });
  document.body.classList.toggle("lost", link === "lost");
}

export function drawHeader(model, now) {
  const state = model.state?.state ?? "";
  set(byId("state"), { hidden: !state, textContent: state, className: `pill ${state === "running" ? "running" : "warn"}` });
  setText(byId("state-why"), model.state?.text?.split(": ").slice(1).join(": ") ?? "");
  setText(byId("clock"), now ? dateAndClock(now, model.zone).slice(0, -2) : "");

  const drops = Object.entries(model.sample.dropped ?? {}).map(([who, n]) => `${n} ${losers[who] ?? who}`);
  set(byId("dropped"), { hidden: !drops.length, textContent: `entries dropped: ${drops.join(", ")}` });

  sync(byId("now"), doing(model).split("\n"), { key: (_, i) => i, make: () => element("li"), update: setText });
  const { stop } = model;
  setText(byId("stop"), stop?.text ?? "No stop so far.");
  setText(byId("stop-when"), stop ? `${clock(stop.at, model.zone)}, ${span(now - stop.at)} ago` : "");
}

function doing(model) {
  const root = model.nodes[0];
  if (!root) return "No tree is loaded.";
  const working = model.working().map((node) => joined(": ", `${node.name} is running`, node.reason));
  if (working.length) return working.join("\n");
  const outcome = { success: "The tree succeeded", failure: "The tree failed", halted: "The tree was halted" }[root.status];
  return joined(" ", "Nothing is running.", outcome && joined(": ", outcome, root.reason));
}
