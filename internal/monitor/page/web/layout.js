// Places a tree from left to right, so that names have room and priority reads from the top down.

const boxHeight = 38;
const rowHeight = 46;
const columnGap = 34;
const leafWidth = 290;
const widest = 220;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "600 13px system-ui, sans-serif";

function widthOf(node) {
  node.width ??= Math.ceil(Math.max(ruler.measureText(node.name).width, 0.8 * ruler.measureText(node.type).width)) + 57;
  return node.children.length ? Math.min(widest, node.width) : leafWidth;
}

// layout returns the boxes of the nodes that no fold hides, by uid and in the tree's order, and their extent.
export function layout(root, folded) {
  const boxes = new Map();
  let rows = 0;
  let width = 0;
  const place = (node, x, boxWidth, level) => {
    const box = { uid: node.uid, x, y: 0, width: boxWidth, height: boxHeight, level };
    boxes.set(node.uid, box);
    width = Math.max(width, x + boxWidth + (folded.has(node.uid) ? columnGap : 0));
    if (!node.children.length || folded.has(node.uid)) {
      box.y = rows++ * rowHeight;
      return box;
    }
    // Siblings that have children are equally wide, so that their folds line up.
    const shared = node.children.reduce((most, child) => (child.children.length ? Math.max(most, widthOf(child)) : most), 0);
    const column = x + boxWidth + columnGap;
    const children = node.children.map((child) => place(child, column, child.children.length ? shared : leafWidth, level + 1));
    box.y = (children[0].y + children.at(-1).y) / 2;
    return box;
  };
  if (root) place(root, 0, widthOf(root), 1);
  return { boxes, extent: { x: 0, y: 0, width, height: Math.max(0, rows - 1) * rowHeight + boxHeight } };
}

// edge is the SVG path from a parent's box to a child's.
export function edge(from, to) {
  const [y1, y2] = [from.y + boxHeight / 2, to.y + boxHeight / 2];
  const trunk = to.x - columnGap / 2 + 2;
  const bend = Math.max(-7, Math.min(7, y2 - y1));
  return `M${from.x + from.width} ${y1}H${trunk}V${y2 - bend}Q${trunk} ${y2} ${trunk + 7} ${y2}H${to.x}`;
}
