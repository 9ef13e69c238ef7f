// Reads the story, and keeps coming back to a live one.

const retryAfter = 1000;
const silenceLimit = 7000; // the server sends the time every 2 s

// follow reads the story of a run, which may be "". It calls opened(opening) and then line(value) for each line.
// It ends with finished() for a recording; otherwise it calls lost(why) and starts again.
export async function follow(run, hear) {
  for (;;) {
    let why = "";
    try {
      if (!(await read(run, hear)).live) return hear.finished();
    } catch (error) {
      why = error.refusal ?? "";
    }
    hear.lost(why);
    await (document.hidden ? shownAgain() : new Promise((done) => setTimeout(done, retryAfter)));
  }
}

// parse spells out the characters with which a name could turn a whole sentence around.
const parse = (line) => JSON.parse(line.replace(/[\u202a-\u202e\u2066-\u2069]/g, (c) => `\\\\u${c.charCodeAt(0).toString(16)}`));

const shownAgain = () => new Promise((done) => document.addEventListener("visibilitychange", done, { once: true }));

async function read(run, hear) {
  const stop = new AbortController();
  let opening, watchdog;
  const awake = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => stop.abort(), silenceLimit);
  };
  // A tab that nobody sees should cost the robot nothing.
  document.addEventListener("visibilitychange", () => document.hidden && opening?.live && stop.abort(), { signal: stop.signal });
  try {
    awake();
    const response = await fetch(`story?${new URLSearchParams({ run })}`, { signal: stop.signal });
    if (!response.ok) throw Object.assign(new Error("refused"), { refusal: await response.text() });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; ; awake()) {
      const { value, done } = await reader.read();
      if (done) return opening;
      const lines = value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop();
      for (const line of lines) {
        if (opening) hear.line(parse(line));
        else hear.opened((opening = parse(line)));
      }
    }
  } finally {
    clearTimeout(watchdog);
    stop.abort();
  }
}
