// The part of a replay's address that names a run, and a moment in it: #run=ID&at=SECONDS.
import { byId, element, set } from "./dom.js";

const settling = 150; // browsers limit how often the address may change
let pending;

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const seconds = parseFloat(given.get("at"));
  return { run: given.get("run") ?? "", moment: Number.isNaN(seconds) ? undefined : seconds * 1000 };
}

export const addressOf = (run, moment) => `#${new URLSearchParams({ run, at: (moment / 1000).toFixed(9) })}`;

export function writeAddress(run, moment) {
  clearTimeout(pending);
  pending = setTimeout(() => history.replaceState(null, "", addressOf(run, moment)), settling);
}

// offerRuns lets a person go to the address of another run.
export function offerRuns(runs, shown) {
  const options = runs.map((run) => Object.assign(element("option", "", run.label), { value: run.id }));
  byId("runs").replaceChildren(...options.reverse());
  set(byId("runs"), { value: shown });
  if (history.state?.fromMenu) byId("runs").focus(); // the page has been loaded afresh
  byId("runs").addEventListener("change", () => {
    clearTimeout(pending);
    history.replaceState({ fromMenu: true }, "", `#${new URLSearchParams({ run: byId("runs").value })}`);
    location.reload();
  });
}
