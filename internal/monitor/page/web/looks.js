// What a node's status means to a person. A condition that is false is no fault, and one that is true
// is no good news, so these and the nodes that only pass their answer on have looks of their own.

const answers = { holds: "holds", unmet: "does not hold", overrides: "holds, and overrides what is below it" };
const passedOn = { holds: "succeeded on a condition", unmet: "failed on a condition", overrides: "succeeded on a guard" };
const results = { success: "succeeded", failure: "failed" };

export function wordsFor(node, look) {
  return (node.children.length ? passedOn : answers)[look] ?? results[look] ?? look;
}

// looks returns a function from a node to its look: a status, or a key of answers. It is good until a status changes.
export function looks() {
  const known = new Map();
  const lookOf = (node) => known.get(node) ?? known.set(node, judge(node, lookOf)).get(node);
  return lookOf;
}

function judge(node, lookOf) {
  if (!results[node.status]) return node.status;
  const causes = causesOf(node).map(lookOf);
  const isAnswer = node.kind === "condition" || turnedAway(node) || (causes.length && causes.every((look) => answers[look]));
  if (node.status === "failure") return isAnswer ? "unmet" : "failure";
  if (node.traits.includes("guard") || causes.includes("overrides")) return "overrides";
  return isAnswer ? "holds" : "success";
}

// A decorator that decided without its child, as a Precondition may, has only answered a question.
const turnedAway = ({ kind, status, since, children: [child] }) => kind === "decorator" && child?.status !== status && !(child?.since >= since);

// causesOf returns the children that gave a node its result. Those after the one that decided may show an older result.
function causesOf(node) {
  const alike = node.children.filter((child) => child.status === node.status);
  if (!alike.length) return node.children; // it changes their result, as an Inverter does
  const firstDecides = node.traits.includes(node.status === "failure" ? "sequence" : "fallback");
  return firstDecides ? alike.slice(0, 1) : alike;
}
