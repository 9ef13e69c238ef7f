// The Find box.
import { byId, setText } from "./dom.js";
import { onKeys } from "./keys.js";

export function listenToFind(view) {
  const first = () => 0;
  const next = (matches) => Math.max(0, matches.findIndex((node) => node.uid > view.cursor));
  const previous = (matches) => matches.findLastIndex((node) => node.uid < view.cursor);
  byId("find").addEventListener("input", () => find(view, first));
  onKeys(byId("find"), { Enter: () => find(view, next), "Shift+Enter": () => find(view, previous) });
}

// find shows the match whose index choose returns. -1 is the last.
function find(view, choose) {
  const wanted = byId("find").value.trim().toLowerCase();
  const matches = view.nodes.filter((node) => wanted && `${node.name}\n${node.type}`.toLowerCase().includes(wanted));
  const match = matches.at(choose(matches));
  setText(byId("found"), match ? `${matches.indexOf(match) + 1} of ${matches.length}` : wanted && "no match");
  if (match) view.show(match.uid);
  else view.select(0);
}
