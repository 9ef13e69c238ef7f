// The timeline of goals: a lane for each leaf, a bar for each goal, and a card with the times of the one that is picked.
import { Card } from "./card.js";
import { byId, element, setAttributes, setText, sync } from "./dom.js";
import { drawBar, makeBar, timesOf } from "./goalbar.js";
import { Listbox } from "./listbox.js";
import { span } from "./words.js";

const listbox = new Listbox(byId("lanes"));
const card = new Card(byId("goal-details"), { closed: () => select(null), refocus: () => listbox.focus() });
let selected = null; // a goal's id
let drawAgain; // a recording that stands still brings no next frame

function select(id) {
  selected = id;
  drawAgain();
}

export function drawGoals(model, now) {
  drawAgain = () => drawGoals(model, now);
  const length = 1000 * byId("window").value;
  const view = { from: now - length, now, length, selected };
  listbox.redraw(() => drawLanes(model.goals, view));
  drawAxis(length);
  const goal = model.goals.get(selected);
  if (goal) card.show(`A goal of ${goal.lane}`, timesOf(goal));
  else card.hide();
}

function drawLanes(goals, view) {
  const lanes = new Map();
  for (const goal of goals.values()) {
    if (goal.over && goal.steps.at(-1).at < view.from) continue;
    lanes.set(goal.lane, [...(lanes.get(goal.lane) ?? []), goal]);
  }
  sync(byId("lanes"), [...lanes.keys()].sort(), {
    key: (name) => name,
    make: makeLane,
    update: (lane, name) => sync(lane.lastChild, lanes.get(name), {
      key: (goal) => goal.id,
      make: ({ id }) => {
        const bar = makeBar();
        bar.addEventListener("click", () => select(selected === id ? null : id));
        return bar;
      },
      update: (bar, goal) => drawBar(bar, goal, view),
    }),
  });
}

function makeLane(name) {
  const lane = element("div", "lane", element("span", "", name), element("div"));
  setAttributes(lane, { role: "group", "aria-label": name });
  setAttributes(lane.firstChild, { title: name, "aria-hidden": true });
  return lane;
}

function drawAxis(length) {
  sync(byId("axis"), [4, 3, 2, 1, 0], {
    key: (quarters) => quarters,
    make: () => element("span"),
    update: (label, quarters) => setText(label, quarters ? `−${span((length * quarters) / 4).replace(".0", "")}` : "now"),
  });
}
