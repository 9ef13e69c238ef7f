// What the story's entries add up to. A live page and a replay differ only in who calls add.
import { wallTime } from "./words.js";

const maxLines = 300;
const maxGoals = 300;
const maxTrail = 1500;

export class Model {
  constructor() {
    this.started = 0; // the wall time at which the uptime began, by the latest clock
    this.before = ""; // how the run before this one ended
    this.headline = {}; // the server's, which a recap leaves alone
    this.reset();
  }

  reset() {
    this.lines = []; // the entries that matter, oldest first
    this.allLines = [];
    this.goals = new Map();
    this.trail = [];
    this.load(null);
  }

  load(tree) {
    this.tree = tree;
    this.nodes = nodesOf(tree);
    this.sample = {};
    this.values = new Map();
  }

  add(entry) {
    entry.at ??= (entry.uptime_ns ?? 0) / 1e6; // durations go by this, which no step of the clock changes
    entry.wall ??= wallTime(entry.time);
    this.started = entry.wall - entry.at;
    switch (entry.kind) {
      case "recap":
        this.reset();
        for (const earlier of entry.recap.entries ?? []) this.add(earlier);
        if (entry.recap.dropped) {
          entry.level = "warn";
          entry.text = `${entry.recap.dropped} entries before this point were dropped, so that no tick had to wait`;
        }
        break;
      case "tree": this.load(entry.tree ?? null); break;
      case "change": this.change(entry); break;
      case "goal": this.step(entry); break;
      case "state": if (entry.state === "gone") this.die(entry); break;
      case "sample": this.poll(entry.sample); break;
    }
    if (entry.text) {
      entry.ofTree = this.tree; // its uid means nothing in another
      keep(this.allLines, entry, maxLines);
      if (entry.goal?.halted_at) this.lines = this.lines.filter((line) => !completes(entry, line));
      if (entry.level) keep(this.lines, entry, maxLines);
    }
  }

  get stop() {
    const { stop } = this.headline;
    return stop && { ...stop, at: stop.uptime_ns / 1e6, node: this.nodes[stop.uid - 1] };
  }

  die({ at, text }) {
    for (const node of this.nodes) {
      if (node.status === "running") Object.assign(node, { status: "halted", reason: text, since: at });
    }
  }

  change({ uid, at, change }) {
    const node = this.nodes[uid - 1];
    if (!node) return;
    node.status = change.halted ? "halted" : change.to.toLowerCase();
    node.reason = change.reason ?? "";
    node.since = at;
    node.reached = !change.halted;
  }

  step(entry) {
    const { id, owner, action } = entry.goal;
    if (!this.goals.has(id)) this.goals.set(id, { id, lane: owner || action, steps: [] });
    const goal = this.goals.get(id);
    if (goal.over && entry.goal.step !== "adopted") return; // after a hang, the executor repeats its guardian
    goal.steps.push(entry);
    goal.over = ["ended", "not_sent"].includes(entry.goal.step);
    if (this.goals.size <= maxGoals) return;
    for (const old of this.goals.values()) {
      if (old.over && this.goals.delete(old.id)) break;
    }
  }

  poll(sample) {
    this.sample = sample;
    for (const node of this.nodes) node.reached = false;
    for (const [first, last] of sample.reached ?? []) {
      for (const node of this.nodes.slice(first - 1, last)) node.reached = true;
    }
    for (const [uid, reason] of Object.entries(sample.reasons ?? {})) {
      if (this.nodes[uid - 1]) this.nodes[uid - 1].reason = reason;
    }
    for (const value of sample.values ?? []) {
      const key = JSON.stringify([value.board ?? "", value.key]);
      if (value.type) this.values.set(key, value);
      else this.values.delete(key);
    }
    const [robot, last] = [sample.map?.robot, this.trail.at(-1)];
    if (robot && (robot.x !== last?.x || robot.y !== last?.y)) keep(this.trail, robot, maxTrail);
  }

  // working returns the ends of the running paths: leaves, or a node such as Delay that itself waits.
  working() {
    const runs = (node) => node.status === "running";
    return this.nodes.filter((node) => runs(node) && !node.children.some(runs));
  }
}

// The end of a halted leaf's goal repeats the halt's sentence, and adds to it.
const completes = (end, line) => line.time === end.goal.halted_at && line.change?.halted && end.text.startsWith(line.text);

function keep(list, item, most) {
  if (list.push(item) > most) list.shift();
}

function nodesOf(tree) {
  const types = new Map(tree?.types?.map((type) => [type.name, type]));
  const nodes = [];
  for (const described of tree?.nodes ?? []) {
    const { kind = "", traits = [] } = types.get(described.type) ?? {};
    const node = {
      ...described, uid: nodes.length + 1, kind: kind.toLowerCase(), traits, parent: nodes[described.parent - 1],
      children: [], below: 0, status: "idle", reason: "", reached: false,
    };
    node.parent?.children.push(node);
    for (let above = node.parent; above; above = above.parent) above.below++;
    nodes.push(node);
  }
  return nodes;
}
