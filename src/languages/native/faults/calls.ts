import { readFile } from "node:fs/promises";
import type { Context } from "../../../core/context.js";
import type { Calls } from "../../../execution/faults/contract.js";
import type { Build } from "../build/build.js";
import { toolchainOf } from "../build/tools.js";
import { type FunctionSymbol, readSections, readSymbols, type Section } from "../coverage/elf.js";
import type { NativeTarget } from "../definition.js";
import type { Owners } from "./owners.js";
import { Symbolizer } from "./symbolizer.js";

/** On x86-64 a direct call is this byte, and then the distance from the instruction's end in four bytes. */
const CALL = 0xe8;
const CALL_BYTES = 5;

/**
 * The addresses that a function may call. The byte of a call also occurs within other instructions, but the address
 * that it gives there is almost never the start of a function.
 */
function calledAddresses(text: Section, { address, size }: FunctionSymbol): number[] {
  const code = text.bytes.subarray(address - text.address, address - text.address + size);
  const called: number[] = [];
  for (let at = code.indexOf(CALL); at >= 0 && at + CALL_BYTES <= code.length; at = code.indexOf(CALL, at + 1)) {
    called.push(address + at + CALL_BYTES + code.readInt32LE(at + 1));
  }
  return called;
}

/** Reads the direct calls between the target's functions from the machine code of a sanitizer build. */
export async function readCalls(context: Context, target: NativeTarget, build: Build, owners: Owners): Promise<Calls> {
  const sections = readSections(await readFile(build.program));
  const text = sections.get(".text") ?? { address: 0, bytes: Buffer.alloc(0) };
  const functions = readSymbols(sections).functions.filter(({ address }) => address >= text.address);

  const module = `/out/${target.entry.program}`;
  const symbolizer = new Symbolizer(context, toolchainOf(context, target), build.out);
  const names = new Map<number, string>();
  const addName = async ({ address }: FunctionSymbol): Promise<void> => {
    const outermost = (await symbolizer.locate({ module, offset: `0x${address.toString(16)}` })).at(-1);
    const frame = outermost && owners.frameOf(module, outermost);
    if (frame?.owner === "target") names.set(address, frame.function);
  };
  await Promise.all(functions.map(addName)).finally(() => symbolizer.close());

  const calls = new Map<string, Set<string>>();
  for (const symbol of functions) {
    const caller = names.get(symbol.address);
    if (caller === undefined) continue;
    const called = calledAddresses(text, symbol).flatMap((address) => names.get(address) ?? []);
    calls.set(caller, new Set([...(calls.get(caller) ?? []), ...called]));
  }
  return calls;
}
