// The story as sentences.
import { byId, element, sync } from "./dom.js";
import { Listbox } from "./listbox.js";
import { clock } from "./words.js";

const listbox = new Listbox(byId("lines"));
let picked;

export function whenLinePicked(hear) {
  picked = hear;
}

export function drawLines(model) {
  const entries = byId("everything").checked ? model.allLines : model.lines;
  listbox.redraw(() => sync(byId("lines"), [...entries].reverse(), { key: (entry) => entry, make: line }));
}

function line(entry) {
  const className = `${entry.level ?? "detail"}${entry.stop ? " stop" : ""}`;
  const item = element("li", className, element("time", "", clock(entry.wall)), element("span", "", entry.text));
  item.setAttribute("role", "option");
  item.addEventListener("click", (click) => {
    const selectsText = click.detail > 0 && !getSelection().isCollapsed; // a key's click has no detail
    if (!selectsText) picked(entry);
  });
  return item;
}
