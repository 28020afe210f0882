/**
 * Lists in the binary how control can flow between each function's counters, which the coverage mapping does not say.
 * It changes no code, and no verdict depends on it.
 */
import { type Block, parseBlocks, successors } from "./blocks.js";
import { parseCounter, profileNames } from "./directions.js";

export const FLOW_SECTION = ".branchmark_flow";

/** A `join` is where `&&` or `||` yields its value, an `operand` is any other part of one, and a `loop` starts a body. */
export type Role = "join" | "operand" | "loop" | "";

/** A stretch of code with at most one counter. `next` holds places in the function's list of steps. */
export type StoredStep = [role: Role, counter: number | null, ...next: number[]];

const ROLES: [Role, RegExp][] = [
  ["join", /^(land|lor)\.end\d*$/],
  ["operand", /^(land\.|lor\.|lop\.|invoke\.cont|branchmark\.edge\.)/],
  ["loop", /^(while|for|do)\.body\d*$/],
];
const SETS_DESTINATION = /^ {2}store i32 (\d+), ptr %cleanup\.dest\.slot/;

/** `ir` is a module whose directions are already counted. */
export function recordFlow(ir: string): string {
  const names = profileNames(ir);
  const records = [...ir.matchAll(/^define .*\{\n([\s\S]*?)\n\}$/gm)].flatMap(([, body = ""]) => {
    const lines = body.split("\n");
    const [owner, ...others] = new Set(lines.flatMap((line) => parseCounter(line)?.owner ?? []));
    if (owner === undefined || others.length > 0) return [];
    const steps = stepsOf(parseBlocks(lines)).map((step) => step.join(","));
    return `.ascii "${names.get(owner)} ${steps.join(" ")};"`;
  });
  if (records.length === 0) return ir;
  const assembly = [`.pushsection ${FLOW_SECTION},"",%progbits`, ...records, ".popsection"];
  return [ir, ...assembly.map((line) => `module asm "${line.replaceAll('"', "\\22")}"`), ""].join("\n");
}

/** Each block is one step, at its own place in the list. Each further counter in a block adds a step after those. */
function stepsOf(blocks: Map<string, Block>): StoredStep[] {
  const roleOf = (name: string): Role => ROLES.find(([, pattern]) => pattern.test(name))?.[0] ?? "";
  const places = new Map([...blocks.keys()].map((name, place) => [name, place]));
  const steps = [...blocks.keys()].map((name): StoredStep => [roleOf(name), null]);
  for (const [place, block] of [...blocks.values()].entries()) {
    const role = roleOf(block.name) === "loop" ? "" : roleOf(block.name);
    // The steps at which the block has arrived so far. After a branchless `?:` there are two.
    let ends = steps.slice(place, place + 1);
    for (const [position, line] of block.lines.entries()) {
      const counter = parseCounter(line);
      // The second counter of a branchless `?:` was taken together with the first.
      if (!counter || counter.step?.startsWith("%branchmark.")) continue;
      const countsWholeBlock = position === 1 && counter.step === undefined;
      if (countsWholeBlock) {
        for (const step of ends) step[1] = counter.index;
        continue;
      }
      const opposite = counter.step === undefined ? undefined : parseCounter(block.lines[position + 2]);
      const added = [counter, ...(opposite ? [opposite] : [])].map(({ index }): StoredStep => [role, index]);
      for (const step of ends) step.push(...added.map((_, offset) => steps.length + offset));
      steps.push(...added);
      ends = added;
    }
    const next = new Set(exitsOf(block, blocks).flatMap((name) => places.get(name) ?? []));
    for (const step of ends) for (const to of next) step.push(to);
  }
  return steps;
}

/** Without the edge that an exception takes, or nearly every call in a `try` would seem to lead to what follows it. */
function ordinarySuccessors(block: Block): string[] {
  const canThrow = block.lines.at(-1)?.includes(" unwind label %");
  return canThrow ? successors(block).slice(0, 1) : successors(block);
}

/** All ways out of a scope share its destructors, and a number says where to go after them. This follows the number. */
function exitsOf(block: Block, blocks: Map<string, Block>): string[] {
  const exits = ordinarySuccessors(block);
  const destination = block.lines.map((line) => SETS_DESTINATION.exec(line)?.[1]).findLast(Boolean);
  if (destination === undefined || exits.length !== 1) return exits;
  const seen = new Set<Block>();
  let at = blocks.get(exits[0] ?? "");
  while (at && !seen.has(at)) {
    seen.add(at);
    if (at.lines.some((line) => parseCounter(line) || SETS_DESTINATION.test(line))) return [at.name];
    const next = ordinarySuccessors(at);
    if (at.lines.some((line) => line.startsWith("  switch i32 %cleanup.dest"))) {
      const cases = at.lines.filter((line) => /^ {4}i32 \d+, label /.test(line));
      const match = cases.findIndex((line) => line.startsWith(`    i32 ${destination},`));
      // A switch names its default first, and then its cases.
      if (match >= 0) return next.slice(match + 1, match + 2);
    } else if (next.length !== 1) return [at.name];
    at = blocks.get(next[0] ?? "");
  }
  return exits;
}
