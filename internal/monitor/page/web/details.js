// What the card of a node says.
import { wordsFor } from "./looks.js";
import { span } from "./words.js";

export function factsOf(node, look, now) {
  const status = wordsFor(node, look) + (node.since ? `, for ${span(now - node.since)}` : "");
  const facts = [["Type", node.type], ["Status", status], ["Why", node.reason], ["File", node.where]];
  return [...facts.filter(([, text]) => text), ...(node.attrs ?? [])];
}
