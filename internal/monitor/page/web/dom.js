// The only ways in which the page makes elements. Text is never parsed as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(made, attributes);
  made.append(...children);
  return made;
}

// set leaves alone what is already so, which keeps a selection or a tooltip in place.
export function set(target, properties) {
  for (const [name, value] of Object.entries(properties)) {
    if (target[name] !== value) target[name] = value;
  }
}

// setAttributes is set for attributes. null removes one.
export function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null) target.removeAttribute(name);
    else if (target.getAttribute(name) !== String(value)) target.setAttribute(name, value);
  }
}

export const setText = (target, textContent) => set(target, { textContent });

const shown = new WeakMap(); // by parent: its children by key

// sync gives parent one child for each item. A child lives for as long as its key does.
export function sync(parent, items, { key, make, update }) {
  const before = shown.get(parent) ?? new Map();
  const after = new Map(items.map((item, i) => [key(item, i), item]));
  for (const [k, child] of before) if (!after.has(k)) child.remove();
  let next = parent.firstChild;
  for (const [k, item] of after) {
    const child = before.get(k) ?? make(item);
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
    update?.(child, item);
    after.set(k, child);
  }
  shown.set(parent, after);
}

// fill writes texts into an element's children, in order.
export const fill = (parent, ...texts) => texts.forEach((text, i) => setText(parent.children[i], text ?? ""));
