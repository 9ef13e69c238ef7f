// Draws the boxes and edges of a TreeView. The tree is one stop for Tab: the node at the view's cursor.
import { byId, element, fill, set, setAttributes, sync } from "./dom.js";
import { edge } from "./layout.js";
import { wordsFor } from "./looks.js";

export function drawBoxes(view, lookOf) {
  const boxes = [...view.boxes.values()];
  const hadFocus = byId("nodes").contains(document.activeElement);
  sync(byId("nodes"), boxes, {
    key: (box) => box.uid,
    make: (box) => makeNode(view, box.uid),
    update: (el, box) => drawNode(view, el, box, lookOf),
  });
  if (hadFocus) focusCursor();
  drawEdges(view, "edges", boxes);
  drawEdges(view, "running-edges", boxes.filter((box) => view.nodes[box.uid - 1].status === "running"));
}

export function focusCursor() {
  byId("nodes").querySelector("[tabindex='0']")?.focus({ preventScroll: true });
}

function drawEdges(view, id, boxes) {
  const above = (box) => view.boxes.get(view.nodes[box.uid - 1].parent.uid);
  setAttributes(byId(id), { d: boxes.filter((box) => box.uid > 1).map((box) => edge(above(box), box)).join("") });
}

function makeNode(view, uid) {
  const box = element("div", "box", element("b"), element("span", "unseen"), element("small"));
  const fold = element("span", "fold");
  box.addEventListener("click", () => view.toggleCard(uid));
  fold.addEventListener("click", () => view.toggleFold(uid));
  fold.setAttribute("aria-hidden", true); // aria-expanded says it
  const el = element("div", "", box, fold);
  el.setAttribute("role", "treeitem");
  return el;
}

function drawNode(view, el, { uid, x, y, width, height, level }, lookOf) {
  const node = view.nodes[uid - 1];
  const [box, fold] = el.children;
  const [look, isLeaf, folded, selected] = [lookOf(node), !node.children.length, view.folded.has(uid), uid === view.selected];
  const passed = !node.reached && !["running", "halted"].includes(node.status);
  setAttributes(el, {
    class: ["node", node.kind, look, passed && "passed", selected && "selected"].filter(Boolean).join(" "),
    tabindex: uid === view.cursor ? 0 : -1,
    "aria-level": level,
    "aria-selected": selected,
    "aria-expanded": isLeaf ? null : !folded,
  });
  set(el.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  const type = node.type === node.name ? "" : node.type;
  fill(box, node.name, wordsFor(node, look), (isLeaf && node.reason) || type);
  set(box, { title: `${node.name}: ${wordsFor(node, look)}\n${node.reason}`.trim() });
  set(fold, { hidden: isLeaf, textContent: folded ? `+${node.below}` : "−", title: folded ? "Unfold" : "Fold" });
}
