// Now and Last stop grow at once to show all their text. They give the room back only after a while,
// so that the tree below does not jump with every sentence.
import { byId } from "./dom.js";

const patience = 15000;
const answers = byId("answers");
let timer;

function hold() {
  answers.style.minHeight = `${answers.getBoundingClientRect().height}px`;
}

function release() {
  answers.style.minHeight = "";
  hold();
}

const texts = new ResizeObserver(() => {
  hold();
  clearTimeout(timer);
  timer = setTimeout(release, patience);
});
for (const id of ["now", "stop"]) texts.observe(byId(id));
addEventListener("resize", release);
