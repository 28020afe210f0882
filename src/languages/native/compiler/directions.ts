/**
 * Clang counts one direction of each branch and derives the other by subtraction, which is wrong whenever control
 * leaves by another way: longjmp, exit, a throw, a crash. This pass counts the other direction too, on its own edge.
 *
 * Each function's N counters become 2N, and the direction opposite counter K is counted in N + K. Clang's own counters
 * keep their meaning, so llvm-cov reads the same build. A "fork" lists the counters of all outcomes of one branch or
 * switch. Forks go into a section of the binary; a branch without one is never reported as taken.
 */
import { createHash } from "node:crypto";
import { type Block, endsInCondition, endsInSwitch, parseBlocks, splitEdge, successors } from "./blocks.js";

export const FORKS_SECTION = ".branchmark_forks";

const INCREMENT =
  /^ {2}call void @llvm\.instrprof\.increment(?:\.step)?\(ptr (@"[^"]*"|@[^,]+), i64 (-?\d+), i32 (\d+), i32 (\d+)(?:, i64 ([^)]+))?\)/;
/** Clang starts these blocks with the counter of the direction that leads to them. */
const ARM =
  /^(if\.then|cond\.true|(while|for|do)\.body|land\.lhs\.true|lor\.lhs\.false|(land|lor)\.rhs|(land|lor|lop)\.rhscnt)\d*$/;
const CASE = /^sw\.(bb|default)\d*$/;
const PROBE = "  call void @branchmark_probe()";

interface Counter {
  /** The global that holds the function's profile name. */
  owner: string;
  hash: string;
  count: number;
  index: number;
  step: string | undefined;
}

interface Fork {
  type: "branch" | "switch";
  counted: [Counter, ...Counter[]];
  /** The edges of the one outcome that clang does not count. */
  uncounted: [Block, Block][];
}

export function parseCounter(line = ""): Counter | undefined {
  const [, owner, hash = "", count, index, step] = INCREMENT.exec(line) ?? [];
  return owner === undefined ? undefined : { owner, hash, count: Number(count), index: Number(index), step };
}

const opposite = (counter: Counter): number => counter.count + counter.index;

function increment({ owner, hash, count }: Counter, index: number, step?: string): string {
  const common = `ptr ${owner}, i64 ${hash}, i32 ${2 * count}, i32 ${index}`;
  return step
    ? `  call void @llvm.instrprof.increment.step(${common}, i64 ${step})`
    : `  call void @llvm.instrprof.increment(${common})`;
}

/** `ir` is a module before any pass has run, with its value names. `unit` is the name that its static functions carry. */
export function observeDirections(ir: string, unit: string): string {
  const records = new Map<string, string[]>();
  const record = (type: Fork["type"], first: Counter, outcomes: number[]): void => {
    const key = `${first.owner} ${first.hash}`;
    if (!records.has(key)) records.set(key, []);
    records.get(key)?.push(`${type}:${outcomes.join(",")}`);
  };
  const rewritten = ir
    .replace(/^source_filename = .*$/m, `source_filename = "${unit}"`)
    .replace(/^(define .*\{)\n([\s\S]*?)\n\}$/gm, (whole, head: string, body: string) =>
      body.includes("@llvm.instrprof.increment")
        ? [head, ...rewriteFunction(body.split("\n"), record), "}"].join("\n")
        : whole,
    );
  if (!rewritten.includes(PROBE)) return rewritten;

  const names = profileNames(ir);
  const lines = [...records].map(([key, forks]) => {
    const split = key.lastIndexOf(" ");
    const hash = BigInt.asUintN(64, BigInt(key.slice(split + 1))).toString(16);
    return `.ascii "${names.get(key.slice(0, split))} ${hash} ${forks.join(" ")};"`;
  });
  const assembly = [`.pushsection ${FORKS_SECTION},"",%progbits`, ...lines, ".popsection"];
  return [
    rewritten,
    // The runtime's probe replaces this one. It lets a library or a tool link without the runtime.
    "define weak hidden void @branchmark_probe() nounwind {\n  ret void\n}",
    ...assembly.map((line) => `module asm "${line.replaceAll('"', "\\22")}"`),
    "",
  ].join("\n");
}

/** LLVM's key for a name or a list of files: the first eight bytes of its MD5, read as a little-endian number. */
export function llvmHash(bytes: Uint8Array): string {
  return createHash("md5").update(bytes).digest().readBigUInt64LE().toString(16);
}

export function profileNames(ir: string): Map<string, string> {
  const names = new Map<string, string>();
  for (const [, owner = "", text = ""] of ir.matchAll(/^(@"__profn_[^"]*"|@__profn_\S+) = .*? c"([^"]*)"/gm)) {
    const name = text.replace(/\\([0-9A-F]{2}|\\)/g, (_, code: string) =>
      code === "\\" ? code : String.fromCharCode(Number.parseInt(code, 16)),
    );
    names.set(owner, llvmHash(Buffer.from(name, "latin1")));
  }
  return names;
}

/** Gives a function's lines with both directions of each branch counted, and tells `record` of each fork. */
function rewriteFunction(
  body: string[],
  record: (type: Fork["type"], first: Counter, outcomes: number[]) => void,
): string[] {
  const blocks = parseBlocks(body);
  const forks = [...blocks.values()]
    .flatMap((block) => [branchInto(block, blocks), switchFrom(block, blocks)])
    .filter((fork) => fork !== undefined);

  const added: string[] = [];
  for (const { type, counted, uncounted } of forks) {
    const [first] = counted;
    const outcomes = counted.map((counter) => counter.index);
    if (uncounted.length > 0) outcomes.push(opposite(first));
    record(type, first, outcomes);
    for (const [from, to] of uncounted) {
      added.push(...splitEdge(from, to, `branchmark.edge.${added.length}`, [increment(first, opposite(first)), PROBE]));
    }
  }

  // Each of clang's increments is written again, since it states the number of counters, which has doubled.
  let selects = 0;
  const widened = [...blocks.values()].flatMap((block) =>
    block.lines.flatMap((line, position) => {
      const counter = parseCounter(line);
      if (!counter) return [line];
      const own = increment(counter, counter.index, counter.step);
      if (counter.step === undefined) {
        // Line 0 is the block's label.
        const startsOutcome = position === 1 && (ARM.test(block.name) || CASE.test(block.name));
        return startsOutcome ? [own, PROBE] : [own];
      }
      // `c ? 1 : 2` has no branch in the IR. Its counter is stepped by the condition's value.
      const negated = `%branchmark.not.${selects}`;
      selects++;
      record("branch", counter, [counter.index, opposite(counter)]);
      return [own, `  ${negated} = xor i64 ${counter.step}, 1`, increment(counter, opposite(counter), negated), PROBE];
    }),
  );
  return [...widened, ...added];
}

/** The two-way branch whose counted direction leads to `arm`. */
function branchInto(arm: Block, blocks: Map<string, Block>): Fork | undefined {
  const counter = ARM.test(arm.name) ? parseCounter(arm.lines[1]) : undefined;
  const tests = [...arm.predecessors];
  if (!counter || counter.step !== undefined || !tests.every(endsInCondition)) return undefined;
  // `if (c ? a : b)` tests in two places. Where those disagree on the other exit, as with `c ? a || b : d`, the
  // uncounted direction has no edge of its own, and the branch is left unobserved.
  const others = new Set(tests.map((test) => successors(test).find((name) => name !== arm.name)));
  const other = others.size === 1 ? blocks.get([...others][0] ?? "") : undefined;
  return other && { type: "branch", counted: [counter], uncounted: tests.map((test) => [test, other]) };
}

function switchFrom(block: Block, blocks: Map<string, Block>): Fork | undefined {
  if (!endsInSwitch(block)) return undefined;
  let [fallback, ...cases] = successors(block).map((name) => blocks.get(name));
  let last = block;
  // A wide `case 1 ... 999:` is a comparison that hangs off the default.
  while (fallback?.name.startsWith("sw.caserange")) {
    last = fallback;
    const [inRange, next] = successors(last).map((name) => blocks.get(name));
    cases.push(inRange);
    fallback = next;
  }
  const counterOf = (arm: Block | undefined): Counter | undefined =>
    arm && CASE.test(arm.name) ? parseCounter(arm.lines[1]) : undefined;
  const hasDefault = counterOf(fallback) !== undefined;
  const arms = [...new Set(hasDefault ? [...cases, fallback] : cases)];
  const [first, ...rest] = arms.map(counterOf).filter((counter) => counter !== undefined);
  if (!first || !fallback || rest.length + 1 !== arms.length) return undefined;
  return { type: "switch", counted: [first, ...rest], uncounted: hasDefault ? [] : [[last, fallback]] };
}
