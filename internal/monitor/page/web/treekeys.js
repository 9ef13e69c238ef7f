// The tree's keys: those of the ARIA tree pattern, and some that move the view.
import { byId } from "./dom.js";
import { onKeys } from "./keys.js";

const stride = 80; // pixels

export function listenToTreeKeys(view) {
  const here = () => view.nodes[view.cursor - 1];
  const isOpen = (node) => node.children.length > 0 && !view.folded.has(node.uid);
  const by = (steps) => () => {
    const uids = [...view.boxes.keys()];
    view.goTo(uids[Math.max(0, Math.min(uids.length - 1, uids.indexOf(view.cursor) + steps))]);
  };
  const pick = () => {
    view.goTo(view.cursor);
    view.toggleCard(view.cursor);
  };
  const pan = (dx, dy) => () => view.viewport.pan(dx * stride, dy * stride);

  onKeys(byId("nodes"), {
    ArrowUp: by(-1), PageUp: by(-10), Home: by(-Infinity),
    ArrowDown: by(1), PageDown: by(10), End: by(Infinity),
    ArrowLeft() {
      if (isOpen(here())) view.toggleFold(view.cursor);
      else view.goTo(here().parent?.uid ?? view.cursor);
    },
    ArrowRight() {
      if (view.folded.has(view.cursor)) view.toggleFold(view.cursor);
      else view.goTo(here().children[0]?.uid ?? view.cursor);
    },
    Enter: pick, " ": pick,
    "Shift+ArrowLeft": pan(1, 0), "Shift+ArrowRight": pan(-1, 0), "Shift+ArrowUp": pan(0, 1), "Shift+ArrowDown": pan(0, -1),
    "+": () => view.zoom(1), "=": () => view.zoom(1), "-": () => view.zoom(-1),
  });
}
