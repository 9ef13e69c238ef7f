// The bar of one goal. Its colour and sign tell how the goal stands or ended, and a strip along its foot tells its steps.
import { element, set, setAttributes, setText, sync } from "./dom.js";
import { clock, joined } from "./words.js";

const stepLooks = { sent: "sent", accepted: "running", cancel_asked: "canceling", adopted: "canceling", stuck: "stuck", not_sent: "unsent" };
// Any other end is not the server's word, but the reason why none came.
const endLooks = { succeeded: "success", canceled: "canceled", aborted: "failure", rejected: "rejected", superseded: "running" };

const percent = (part) => `${(100 * part).toFixed(2)}%`;

export const timesOf = (goal) => goal.steps.map((step) => [clock(step.wall), step.text]);

export function makeBar() {
  const bar = element("div", "", element("span"), element("div", "steps"));
  bar.setAttribute("role", "option");
  return bar;
}

export function drawBar(bar, goal, { from, now, length, selected }) {
  const { steps, over } = goal;
  const end = over ? steps.at(-1).at : Math.max(now, steps.at(-1).at);
  const start = Math.max(from, steps[0].at);
  bar.style.setProperty("--ago", percent((now - end) / length));
  set(bar.style, { width: percent((end - start) / length) });

  const looks = looksOf(steps);
  const last = steps.at(-1).goal;
  setAttributes(bar, {
    class: `goal ${looks.at(-1)}${over ? "" : " open"}`,
    title: timesOf(goal).map((pair) => pair.join("  ")).join("\n"),
    "aria-selected": goal.id === selected,
  });
  setText(bar.firstChild, joined(": ", last.step === "ended" ? "" : last.step.replace("_", " "), last.detail) || "ended");

  const stretches = steps.map(({ at }, i) => ({ look: looks[i], from: Math.max(at, from), until: steps[i + 1]?.at ?? end }));
  if (over) stretches.pop(); // the end takes no time
  sync(bar.lastChild, stretches.filter(({ until }) => until >= from), {
    key: (_, i) => i,
    make: () => element("i"),
    update(el, stretch) {
      set(el, { className: stretch.look });
      el.style.flexGrow = 1 + stretch.until - stretch.from;
    },
  });
}

// looksOf returns how the goal stood after each of its steps.
function looksOf(steps) {
  let look = "sent";
  return steps.map(({ goal: { step, detail } }) => {
    const cancelStands = step === "accepted" && ["canceling", "stuck"].includes(look);
    if (step === "ended") look = Object.hasOwn(endLooks, detail) ? endLooks[detail] : "vanished";
    else if (!cancelStands) look = stepLooks[step] ?? look;
    return look;
  });
}
