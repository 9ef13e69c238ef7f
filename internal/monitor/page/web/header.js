// The top of the page: the executor's state, what it does now, and why it last stopped. The sentences are the server's.
import { byId, element, set, setText, sync } from "./dom.js";
import { clock, dateAndClock, joined, span, wallTime } from "./words.js";

const linkTones = { live: "success", recording: "running", lost: "error" };
const stateTones = { running: "running", finalized: "idle", faulted: "error", unresponsive: "error", gone: "error", unknown: "error" };
const losers = { story: "in ticks that looped", page: "by slow browsers", recording: "by the disk" };

let lost = false;
let refusal = ""; // the server's words, if it answered

export function showLink(link, why) {
  lost = link === "lost";
  refusal = why ?? "";
  const textContent = lost ? "connection lost; trying again" : link;
  set(byId("link"), { textContent, className: `pill ${linkTones[link] ?? ""}` });
}

export function drawHeader(model, now) {
  const time = now ? dateAndClock(Math.round(model.started + now)).slice(0, -2) : "";
  const { state = "", now: sentences } = lost && model.headline.state !== "finalized" ? unknown(model.headline, time) : model.headline;
  set(byId("state"), { hidden: !state, textContent: state, className: `pill ${stateTones[state] ?? "warn"}` });
  document.body.classList.toggle("lost", lost || state === "unresponsive");
  setText(byId("clock"), time);

  const drops = Object.entries(model.sample.dropped ?? {}).map(([who, n]) => `${n} ${losers[who] ?? who}`);
  set(byId("dropped"), { hidden: !drops.length, textContent: `entries dropped: ${drops.join(", ")}` });

  sync(byId("now"), sentences ?? [], {
    key: (_, i) => i,
    make: () => element("li"),
    update: (line, { level = "", text }) => set(line, { className: level, textContent: text }),
  });
  const { stop } = model;
  setText(byId("stop"), stop?.text ?? joined("\n", "No stop so far.", model.before.trim()));
  setText(byId("stop-when"), stop ? `${clock(wallTime(stop.time))}${lost ? "" : `, ${span(now - stop.at)} ago`}` : "");
}

// Only the page can know that it has lost the server.
function unknown({ now = [] }, since) {
  const text = `The executor cannot be reached${since && `. The rest of this page is as of ${since}`}`;
  const alarms = now.filter(({ level }) => level === "error").map((alarm) => ({ ...alarm, text: `As last seen: ${alarm.text}` }));
  return { state: "unknown", now: [{ level: "error", text: refusal || text }, ...alarms] };
}
