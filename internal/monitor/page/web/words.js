// Times and counts as people say them. Times are milliseconds.

export function span(ms) {
  ms = Math.max(ms, 0);
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 120e3) return `${Math.round(ms / 1000)} s`;
  if (ms < 7200e3) return `${Math.round(ms / 60e3)} min`;
  return `${Math.round(ms / 3600e3)} h`;
}

// wallTime reads a timestamp as if its zone were UTC. So times are shown in the robot's zone, as its log and bt_executor replay show them.
export const wallTime = (timestamp) => Date.parse(timestamp.replace(/[+-]\d\d:\d\d$/, "Z"));

export const dateAndClock = (wall) => new Date(wall).toISOString().slice(0, 23).replace("T", " ");
export const clock = (wall) => dateAndClock(wall).slice(11);

export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
export const joined = (separator, ...parts) => parts.filter(Boolean).join(separator);
