// Reads a fault as FuzzingBrain-Bench's grader reads what libFuzzer and the sanitizers print.
import type { PublishedFault } from "../../../execution/faults/contract.js";
import { OUT_OF_MEMORY } from "../../../execution/faults/signature.js";
import { groupBy, sum } from "../../../support/collections.js";
import type { Sample } from "./protocol.js";
import { type Address, FRAME } from "./report.js";
import type { Location } from "./symbolizer.js";

export interface Crash {
  /** Our own class of the fault. */
  class: string;
  report: string;
  samples: Sample[];
  /** Whether the published program has libFuzzer in it, and whether it has AddressSanitizer. */
  hasEngine: boolean;
  hasAddress: boolean;
}

/** The grader tells five kinds of undefined behaviour apart, by the words of the report. */
const UNDEFINED_KINDS = {
  "misaligned-access": /load of misaligned address/,
  "nullptr-arith": /applying non-zero offset .* to null pointer/,
  "float-cast-overflow": /outside the range of representable values/,
  "integer-overflow": /signed integer overflow/,
  "oob-read": /index \d+ out of bounds/,
};

function classOf({ class: given, report, hasEngine, hasAddress }: Crash): string {
  if (report.includes(": runtime error: ")) {
    const known = Object.entries(UNDEFINED_KINDS).find(([, words]) => words.test(report));
    return known?.[0] ?? "undefined-behavior";
  }
  const own = given.toLowerCase();
  // What no sanitizer handles, libFuzzer reports as a "deadly signal" or as "fuzz target exited". The grader reads one word.
  const isLeftToEngine = own === "ill" || (own === "abrt" && !hasAddress);
  if (hasEngine && isLeftToEngine) return "deadly";
  return own === "exit" ? "fuzz" : own;
}

/** When memory runs out, AddressSanitizer lists the stacks that hold the most of it, the largest first. */
function heapProfile(samples: Sample[]): Address[] {
  const heap = samples.filter(({ kind }) => kind === "heap");
  const byStack = [...groupBy(heap, ({ stack }) => JSON.stringify(stack)).values()];
  const held = (same: Sample[]): number => sum(same.map(({ weight }) => weight));
  return byStack.sort((a, b) => held(b) - held(a)).flatMap(([first]) => first?.stack ?? []);
}

/** Every stack that would be printed, in order: the fault's own, and then those that freed or allocated its memory. */
export function printedStacks(crash: Crash): Address[] {
  const inReport = crash.report.split("\n").flatMap((line) => {
    const [, , , module, offset] = FRAME.exec(line) ?? [];
    return module && offset ? [{ module, offset }] : [];
  });
  const ranOutGradually = crash.class === OUT_OF_MEMORY && inReport.length === 0;
  return ranOutGradually && crash.hasAddress ? heapProfile(crash.samples) : inReport;
}

/** The grader goes by how a name starts, so it drops a target's `free_node` too. */
const DROPPED_STARTS = [
  ...["__interceptor_", "__asan", "__ubsan", "__lsan", "__msan", "__sanitizer", "LLVMFuzzer", "fuzzer::"],
  ...["operator new", "operator delete", "malloc", "calloc", "realloc", "free"],
  ...["__libc_", "__assert_fail", "abort", "raise", "gsignal", "pthread_kill"],
];
const DROPPED_NAMES = ["main", "_start"];
const DROPPED_FILES = /^\/(usr\/)?lib(64)?\/|\/include\/c\+\+\/|\/bits\/|compiler-rt|\/sanitizer|libfuzzer/i;

/** A frame with no file is of a sanitizer's runtime or of ours, since all of a target's code has line tables. */
function isKept({ function: name, file }: Location): boolean {
  if (file === "" || DROPPED_FILES.test(file)) return false;
  return !DROPPED_NAMES.includes(name) && !DROPPED_STARTS.some((start) => name.startsWith(start));
}

/** One character, or a piece of a name whose brackets belong to it. */
const TOKEN = /\(anonymous namespace\)|operator(?:<=>|<<=?|>>=?|<=?|>=?|\(\)|->)|./gs;

/** Takes out all that stands between these brackets. Tokens whose brackets do not match stay as they are. */
function without(tokens: string[], open: string, close: string): string[] {
  const kept: string[] = [];
  let depth = 0;
  for (const token of tokens) {
    if (token === open) depth++;
    else if (token === close) depth--;
    else if (depth === 0) kept.push(token);
    if (depth < 0) return tokens;
  }
  return depth === 0 ? kept : tokens;
}

/** A name loses its parameters, its template arguments and its last qualifier. A template's return type stays. */
function nameOf(demangled: string): string {
  const tokens = demangled.replace(/>\s+(?=>)/g, ">").match(TOKEN) ?? [];
  const bare = without(without(tokens, "(", ")"), "<", ">").join("");
  const unqualified = bare.replace(/\s*\b(const|volatile|noexcept)\s*$/, "");
  return unqualified.replace(/\s*&&?\s*$/, "").trim();
}

/** `printed` has the program's own frames among those of `printedStacks`. */
export function asPublished(crash: Crash, printed: Location[]): PublishedFault {
  const frames = printed
    .filter(isKept)
    .map((it) => ({ function: it.function, file: it.file, name: nameOf(it.function) }));
  return { class: classOf(crash), frames };
}
