// A card of facts about one thing. Its button closes it, and so does Escape, wherever the focus is.
import { element, fill, set, setText, sync } from "./dom.js";

export class Card {
  // closed hears when a person closes the card. refocus takes the focus back if the card had it.
  constructor(frame, { closed, refocus }) {
    Object.assign(this, { frame, refocus, heading: element("h3"), facts: element("dl") });
    const close = element("button", "close", "✕");
    close.setAttribute("aria-label", "Close");
    close.addEventListener("click", closed);
    frame.append(this.heading, close, this.facts);
    addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || frame.hidden) return;
      event.preventDefault(); // it would also empty the Find box
      closed();
    });
  }

  // show takes facts as pairs of texts.
  show(heading, facts) {
    setText(this.heading, heading);
    sync(this.facts, facts, {
      key: (_, i) => i,
      make: () => element("div", "", element("dt"), element("dd")),
      update: (row, texts) => fill(row, ...texts),
    });
    if (this.frame.hidden) this.open();
  }

  // On a small screen the card may open out of sight. The page holds still for one who types, or works in another panel.
  open() {
    const focused = document.activeElement;
    this.frame.hidden = false;
    if (this.frame.parentNode.contains(focused) && !focused.matches("input")) this.frame.scrollIntoView({ block: "nearest" });
  }

  hide() {
    if (this.frame.contains(document.activeElement)) this.refocus();
    set(this.frame, { hidden: true });
  }
}
