// Pans and zooms a canvas within its frame.

const margin = 14;
const dragThreshold = 4;

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;

  // moved hears when a person moves the view.
  constructor(frame, canvas, moved) {
    Object.assign(this, { frame, canvas, moved });
    frame.addEventListener("pointerdown", (down) => down.button === 0 && this.drag(down));
    frame.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  drag(down) {
    const over = new AbortController();
    let last = down;
    addEventListener("pointermove", (event) => {
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (event.pointerId !== down.pointerId || (last === down && Math.hypot(dx, dy) < dragThreshold)) return;
      this.frame.setPointerCapture(event.pointerId); // so that a drag does not end as a click on a node
      this.pan(dx, dy);
      last = event;
    }, { signal: over.signal });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => over.abort(), { signal: over.signal });
  }

  wheel(event) {
    event.preventDefault();
    const { left, top } = this.frame.getBoundingClientRect();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.zoom(Math.exp(-pixels / 500), event.clientX - left, event.clientY - top);
  }

  pan(dx, dy) {
    this.place(this.x + dx, this.y + dy, this.scale);
    this.moved();
  }

  // zoom keeps the frame's point (x, y) still.
  zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const scale = Math.min(2.5, Math.max(Math.min(0.02, this.scale), this.scale * factor));
    const grown = scale / this.scale;
    this.place(x - (x - this.x) * grown, y - (y - this.y) * grown, scale);
    this.moved();
  }

  // fit shows all of extent. If that takes a scale under least, it shows the part around focus.
  fit(extent, least = 0, focus = extent) {
    const [width, height] = [this.frame.clientWidth - 2 * margin, this.frame.clientHeight - 2 * margin];
    const scale = Math.max(least, Math.min(1.1, width / extent.width, height / extent.height));
    const offset = (room, size, middle) =>
      size * scale <= room ? (room - size * scale) / 2 : Math.min(0, Math.max(room - size * scale, room / 2 - middle * scale));
    this.place(
      margin + offset(width, extent.width, focus.x + focus.width / 2),
      margin + offset(height, extent.height, focus.y + focus.height / 2),
      scale,
    );
  }

  // include pans no further than it takes to show a box. Of one that is too large, it shows the start.
  include(box) {
    const { scale, frame } = this;
    const offset = (present, start, size, room) => Math.max(margin - start * scale, Math.min(present, room - margin - (start + size) * scale));
    this.place(offset(this.x, box.x, box.width, frame.clientWidth), offset(this.y, box.y, box.height, frame.clientHeight), scale);
  }

  isOnLeft(box) {
    return this.x + (box.x + box.width / 2) * this.scale < this.frame.clientWidth / 2;
  }

  place(x, y, scale) {
    Object.assign(this, { x, y, scale });
    this.canvas.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale})`;
  }
}
