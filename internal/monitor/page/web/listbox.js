// Makes a list one stop for Tab, however long it is. The arrow keys move among its options.
import { setAttributes } from "./dom.js";
import { onKeys } from "./keys.js";

const pageLength = 5;

export class Listbox {
  visited = null; // the option that last had the focus

  constructor(list) {
    this.list = list;
    list.addEventListener("focusin", ({ target }) => {
      if (target !== list) this.visited = target;
      this.placeTabStop();
    });
    const by = (steps) => () => this.focus(this.options.indexOf(document.activeElement) + steps);
    const pick = () => document.activeElement.click();
    onKeys(list, {
      ArrowUp: by(-1), ArrowLeft: by(-1), PageUp: by(-pageLength), Home: by(-Infinity),
      ArrowDown: by(1), ArrowRight: by(1), PageDown: by(pageLength), End: by(Infinity),
      Enter: pick, " ": pick,
    });
  }

  get options() {
    return [...this.list.querySelectorAll("[role=option]")];
  }

  get tabStop() {
    return this.list.contains(this.visited) ? this.visited : this.options[0];
  }

  // focus goes to the option nearest to an index, or to the list if it has none.
  focus(index = this.options.indexOf(this.tabStop), how = {}) {
    const { options } = this;
    (options[Math.max(0, Math.min(options.length - 1, index))] ?? this.list).focus(how);
  }

  placeTabStop() {
    const { tabStop } = this;
    for (const option of this.options) setAttributes(option, { tabindex: option === tabStop ? 0 : -1 });
  }

  // redraw runs draw, which may add and remove options, and keeps the focus where it was on the screen.
  redraw(draw) {
    const focused = document.activeElement;
    const index = this.options.indexOf(focused);
    const anchored = index >= 0 && focused.matches(":focus-visible");
    const top = () => focused.getBoundingClientRect().top - this.list.getBoundingClientRect().top;
    const before = anchored && top();
    draw();
    this.placeTabStop();
    if (index < 0) return;
    if (!focused.isConnected) return this.focus(index, { preventScroll: !anchored });
    focused.focus({ preventScroll: true }); // an option that is moved loses the focus
    if (anchored && top() !== before) this.list.scrollTop += top() - before;
  }
}
