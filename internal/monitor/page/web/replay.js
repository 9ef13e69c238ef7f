// Moves a model through one recorded run. A moment is the executor's uptime, in ms, so a step of its clock changes nothing.
import { readAddress, writeAddress } from "./address.js";
import { byId, element, set, setText } from "./dom.js";

const longestGap = 10000; // the most that a silence takes of the slider
const arrowStep = 1000;
const arrows = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
const nanosecond = 1e-6;

// countTo returns how many items of a sorted list have a key of at most limit.
function countTo(list, key, limit) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle][key] <= limit + nanosecond / 2) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Replay {
  entries = []; // each with its moment, which never goes back, and its place on the slider
  recaps = [];
  headlines = [];
  stops = [];
  applied = 0; // how many entries the model holds
  playing = null;

  constructor(run, model, redraw) {
    Object.assign(this, { run, model, redraw });
  }

  add(line) {
    const last = this.entries.at(-1);
    if (line.stops) {
      this.stops = line.stops.map((stop) => ({ ...stop, moment: stop.shown_ns / 1e6 }));
    } else if (line.headline) {
      this.headlines.push({ ...line.headline, moment: last?.moment ?? 0 });
    } else {
      line.moment = Math.max(last?.moment ?? 0, (line.uptime_ns ?? 0) / 1e6);
      line.place = last ? last.place + Math.min(longestGap, line.moment - last.moment) : 0;
      if (line.kind === "recap") this.recaps.push({ index: this.entries.length, moment: line.moment });
      this.entries.push(line);
    }
  }

  // open shows the controls once all lines have come.
  open() {
    const [slider, length] = [byId("slider"), Math.ceil(this.entries.at(-1).place)];
    set(byId("replay"), { hidden: false });
    set(slider, { max: length });
    for (const part of new Set(this.stops.map((stop) => ((100 * this.placeOf(stop.moment)) / length).toFixed(1)))) {
      byId("marks").appendChild(element("i")).style.left = `${part}%`;
    }
    slider.addEventListener("input", () => this.jump(this.momentAt(slider.valueAsNumber)));
    slider.addEventListener("keydown", (event) => {
      if (!arrows[event.key] || event.altKey) return;
      event.preventDefault();
      this.jump(this.momentAt(this.placeOf(this.now) + arrows[event.key] * arrowStep));
    });
    byId("play").addEventListener("click", () => (this.playing ? this.pause() : this.play()));
    byId("previous-stop").addEventListener("click", () => this.jump(this.previousStop()?.moment ?? this.now));
    byId("next-stop").addEventListener("click", () => this.jump(this.nextStop()?.moment ?? this.now));
    addEventListener("hashchange", () => this.goToAddress());
    this.seek(readAddress().moment ?? this.opening());
  }

  // opening is the last stop, or else the last moment that has a tree.
  opening() {
    const { entries } = this;
    const last = entries.findLastIndex((entry) => entry.kind === "tree");
    const unloaded = last > 0 && !entries[last].tree;
    return this.stops.at(-1)?.moment ?? (unloaded ? entries[last - 1].moment : Infinity);
  }

  goToAddress() {
    const { run, moment } = readAddress();
    if (run && run !== this.run) location.reload();
    else this.jump(moment ?? this.opening());
  }

  placeOf(moment) {
    const entry = this.entries[Math.max(0, countTo(this.entries, "moment", moment) - 1)];
    return entry.place + Math.min(longestGap, moment - entry.moment);
  }

  momentAt(place) {
    const entry = this.entries[Math.max(0, countTo(this.entries, "place", place) - 1)];
    return entry.moment + place - entry.place;
  }

  previousStop() {
    return this.stops.findLast((stop) => stop.moment < this.now - nanosecond);
  }

  nextStop() {
    return this.stops.find((stop) => stop.moment > this.now + nanosecond);
  }

  // seekEntry goes to a line of the story, unless a recap only recalls it.
  seekEntry(entry) {
    if (entry.moment !== undefined) this.jump(entry.moment);
  }

  jump(moment) {
    this.seek(moment);
    this.pause();
  }

  seek(moment) {
    const { entries, model } = this;
    const lastBy = (list) => list[countTo(list, "moment", this.now) - 1];
    this.now = Math.max(entries[0].moment, Math.min(entries.at(-1).moment, moment));
    const [end, recap] = [countTo(entries, "moment", this.now), lastBy(this.recaps).index];
    if (end < this.applied || recap > this.applied) this.applied = recap;
    while (this.applied < end) model.add(entries[this.applied++]);
    model.headline = { ...lastBy(this.headlines) };
    // A stop is shown with what became of its goal, even if the tree did something else first.
    const shown = lastBy(this.stops);
    if (shown && this.now - shown.moment < nanosecond && model.headline.stop) model.headline.stop = { ...model.headline.stop, text: shown.text };

    byId("slider").value = Math.ceil(this.placeOf(this.now));
    // Unlike disabled, this leaves the focus on a button that has just reached the last stop.
    byId("previous-stop").ariaDisabled = !this.previousStop();
    byId("next-stop").ariaDisabled = !this.nextStop();
    this.redraw();
  }

  play() {
    const end = this.entries.at(-1).moment;
    if (this.now >= end) this.seek(0);
    let [place, last] = [this.placeOf(this.now), performance.now()];
    setText(byId("play"), "Pause");
    this.playing = setInterval(() => {
      place += performance.now() - last;
      last = performance.now();
      this.seek(this.momentAt(place));
      if (this.now >= end) this.pause();
    }, 50);
  }

  pause() {
    clearInterval(this.playing);
    this.playing = null;
    setText(byId("play"), "Play");
    writeAddress(this.run, this.now);
  }
}
