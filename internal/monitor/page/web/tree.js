// The view of the tree: what is folded, what is selected, and what is kept in sight.
import { drawBoxes, focusCursor } from "./boxes.js";
import { Card } from "./card.js";
import { factsOf } from "./details.js";
import { byId, set, setText } from "./dom.js";
import { listenToFind } from "./find.js";
import { layout } from "./layout.js";
import { looks } from "./looks.js";
import { listenToTreeKeys } from "./treekeys.js";
import { Viewport } from "./viewport.js";
import { count } from "./words.js";

const smallTree = 20; // leaves; a larger tree is folded down to its running path
const readable = 0.8; // the least scale that the page chooses by itself
const zoomStep = 1.3;

export class TreeView {
  nodes = [];
  folded = new Set();
  following = true; // until a person moves or folds something
  active = [1]; // the uids that run, or else the guard that holds the robot, or the one that stopped
  cursor = 1; // the uid that has the focus, or gets it next
  selected = 0; // the uid whose card is open

  constructor(redraw) {
    this.redraw = redraw;
    this.viewport = new Viewport(byId("viewport"), byId("canvas"), () => this.follow(false));
    this.card = new Card(byId("details"), { closed: () => this.select(0), refocus: focusCursor });
    this.arrange();
    this.listenToButtons();
    listenToFind(this);
    listenToTreeKeys(this);
    byId("nodes").addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && this.keepInSight(this.cursor));
    new ResizeObserver(() => {
      this.keepInSight(this.selected); // its card may have taken the room
      redraw();
    }).observe(byId("viewport"));
  }

  listenToButtons() {
    const actions = {
      follow: () => {
        if (!this.following) this.select(0); // or the view would stay with that node
        this.follow(!this.following);
      },
      unfold: () => this.refold(this.active[0], () => this.folded.clear()),
      fit: () => {
        this.follow(false);
        this.viewport.fit(this.extent);
      },
      "zoom-in": () => this.zoom(1),
      "zoom-out": () => this.zoom(-1),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  }

  follow(on) {
    this.following = on;
    this.redraw();
  }

  zoom(steps) {
    this.viewport.zoom(zoomStep ** steps);
    if (byId("nodes").contains(document.activeElement)) this.keepInSight(this.cursor);
  }

  select(uid) {
    this.selected = uid;
    this.cursor = uid || this.cursor;
    this.redraw();
  }

  toggleCard(uid) {
    this.select(this.selected === uid ? 0 : uid);
  }

  toggleFold(uid) {
    this.cursor = uid;
    this.refold(uid, () => this.folded.delete(uid) || this.folded.add(uid));
  }

  // goTo moves the cursor to a node that no fold hides. An open card goes along.
  goTo(uid) {
    this.cursor = uid;
    this.selected &&= uid;
    this.follow(false);
    this.keepInSight(uid);
    byId("viewport").scrollIntoView({ block: "nearest" });
  }

  // show opens the card of any node.
  show(uid) {
    if (!this.nodes[uid - 1]) return;
    this.select(uid);
    this.follow(false);
    this.reveal(uid);
    this.arrange();
    this.centre(uid);
    drawBoxes(this, looks()); // a Tab may come before the next frame
  }

  reveal(uid) {
    for (let above = this.nodes[uid - 1]?.parent; above; above = above.parent) this.folded.delete(above.uid);
  }

  centre(uid) {
    if (this.boxes.has(uid)) this.viewport.fit(this.extent, readable, this.boxes.get(uid));
  }

  keepInSight(uid) {
    if (this.boxes.has(uid)) this.viewport.include(this.boxes.get(uid));
  }

  // refold changes the folds, and keeps one node where it is on the screen.
  refold(uid, change) {
    const before = this.boxes.get(uid);
    change();
    this.arrange();
    const [after, { scale }] = [this.boxes.get(uid), this.viewport];
    if (before && after) this.viewport.pan((before.x - after.x) * scale, (before.y - after.y) * scale);
    this.follow(false);
  }

  arrange() {
    Object.assign(this, layout(this.nodes[0], this.folded));
  }

  // take keeps the view over a reload or a new connection, unless the tree is another.
  take(nodes) {
    const outline = JSON.stringify(nodes.map((node) => [node.parent?.uid, node.name, node.type]));
    if (nodes.length && outline !== this.outline) {
      Object.assign(this, { outline, folded: new Set(), following: true, active: [1], cursor: 1, selected: 0 });
    }
    this.nodes = nodes;
    this.large = nodes.filter((node) => !node.children.length).length > smallTree;
    this.arrange();
  }

  keepUp() {
    const parents = this.nodes.filter((node) => node.parent && node.children.length);
    this.folded = new Set(this.large ? parents.map((node) => node.uid) : []);
    this.cursor = this.selected || this.active[0];
    for (const uid of [...this.active, this.cursor]) this.reveal(uid);
    this.arrange();
    this.centre(this.active[0]);
    this.keepInSight(this.selected);
  }

  draw(model, now) {
    if (model.nodes !== this.nodes) this.take(model.nodes);
    const working = model.working().map((node) => node.uid);
    const guard = this.nodes.find((node) => node.reached && node.status === "success" && node.traits.includes("guard"));
    const stopped = model.stop?.node ?? this.nodes.findLast((node) => node.status === "halted");
    if (working.length) this.active = working;
    else if (guard) this.active = [guard.uid];
    else if (stopped) this.active = [stopped.uid];
    if (this.following) this.keepUp();

    byId("follow").setAttribute("aria-pressed", this.following);
    byId("unfold").setAttribute("aria-disabled", !this.folded.size); // a disabled button would lose the focus
    setText(byId("tree-name"), model.tree ? `${model.tree.id}, ${count(this.nodes.length, "node")}` : "none is loaded");
    const lookOf = looks();
    drawBoxes(this, lookOf);
    this.drawCard(this.nodes[this.selected - 1], lookOf, now);
  }

  drawCard(node, lookOf, now) {
    if (!node) return this.card.hide();
    const box = this.boxes.get(node.uid);
    if (box) set(byId("details").dataset, { side: this.viewport.isOnLeft(box) ? "right" : "left" });
    this.card.show(node.name, factsOf(node, lookOf(node), now));
  }
}
