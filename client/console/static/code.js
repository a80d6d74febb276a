// Colours for programs. One rough reading serves both kinds: S-expressions, and if/else bots.

import { element } from "./dom.js";

const LONGEST_COLOURED = 20_000;
const TOKENS = new RegExp(
  [
    String.raw`(?<comment>(?:^|(?<=\s))(?:;|//|#).*)`,
    String.raw`(?<keyword>(?<=\()(?!get)[^\s()!]+|\b(?:if|else|and|or|not)\b)`,
    String.raw`(?<number>(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)`,
    String.raw`(?<bracket>[(){}]+)`,
  ].join("|"),
  "gm",
);

/** `text` as a list of strings and spans. */
export function coloured(text) {
  if (text.length > LONGEST_COLOURED) return [text];
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(TOKENS)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    parts.push(text.slice(end, match.index), element(`span.${kind}`, {}, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}
