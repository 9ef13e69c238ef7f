// The one way in which the page takes keys. A key that has no action is left to the browser.

// onKeys takes actions by the name of their key: "Enter", "Shift+ArrowUp", "+".
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey || event.isComposing) return;
    const shifted = event.shiftKey && event.key.length > 1; // a character tells of Shift by itself
    const action = actions[shifted ? `Shift+${event.key}` : event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
