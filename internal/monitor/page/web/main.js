// Joins the story to the panels, and draws them at most once a frame.
import { addressOf, offerRuns, readAddress } from "./address.js";
import { follow } from "./connection.js";
import { byId, setText } from "./dom.js";
import { drawGoals } from "./goals.js";
import { drawHeader, showLink } from "./header.js";
import { drawLines, whenLinePicked } from "./lines.js";
import { drawMap } from "./map.js";
import { Model } from "./model.js";
import { Replay } from "./replay.js";
import { drawInputs, drawValues } from "./tables.js";
import { TreeView } from "./tree.js";
import { wallTime } from "./words.js";

const model = new Model();
const tree = new TreeView(redraw);
let opened = null; // the story's first line
let loading = null; // a Replay whose lines are still coming
let replay = null;
let beat = null; // the executor's uptime, and the browser's time when it was told
let now = 0; // it stands still while the connection is lost
let due = false;

function redraw() {
  if (due) return;
  due = true;
  requestAnimationFrame(() => {
    due = false;
    if (replay) {
      now = replay.now;
      byId("moment").href = addressOf(replay.run, now);
    } else if (beat) {
      now = beat.robot + performance.now() - beat.browser;
    }
    for (const draw of [drawHeader, drawGoals, drawLines, drawMap, drawInputs, drawValues]) draw(model, now);
    tree.draw(model, now);
  });
}

whenLinePicked((entry) => {
  replay?.seekEntry(entry);
  if (entry.uid && entry.ofTree === model.tree) tree.show(entry.uid);
});
addEventListener("input", redraw);
addEventListener("resize", redraw);
setInterval(() => beat && redraw(), 200);

follow(readAddress().run, {
  opened(opening) {
    opened = opening;
    loading = opening.live ? null : new Replay(opening.run, model, redraw);
    model.reset();
    Object.assign(model, { headline: {}, before: opening.before ?? "" });
    setText(byId("title"), (document.title = opening.title));
    showLink(opening.live ? "live" : "loading");
  },
  line(line) {
    if (loading) return loading.add(line);
    if (line.now) {
      beat = { robot: line.uptime_ns / 1e6, browser: performance.now() };
      model.started = wallTime(line.now) - beat.robot;
    } else if (line.headline) {
      model.headline = line.headline;
    } else {
      model.add(line);
    }
    redraw();
  },
  finished() {
    replay = loading;
    replay.open();
    offerRuns(opened.runs, opened.run);
    showLink("recording");
  },
  lost(why) {
    beat = null;
    showLink("lost", why);
    redraw();
  },
});
