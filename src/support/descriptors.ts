// A sandboxed process can swap a folder for a link at any moment, so a path that was checked may lead elsewhere when it
// is used. A descriptor keeps its meaning.
import { closeSync, constants, fstatSync, openSync, readlinkSync } from "node:fs";
import { isAbsolute } from "node:path";
import { systemCode } from "./errors.js";

/** Linux's flag, which Node does not name. It holds a file without opening it, so a pipe or a device notices nothing. */
export const O_PATH = 0o10000000;
/** Ends a loop of links, and bounds the descriptors that are held at once. */
const MAX_STEPS = 256;

/** A path to what the descriptor holds, wherever that has been moved. */
export const pathOf = (descriptor: number): string => `/proc/self/fd/${descriptor}`;

export const openPath = (path: string): number => openSync(path, O_PATH);

/** Holds the entry itself, even if it is a link. Undefined if it is gone. */
export function openEntry(folder: number, name: string): number | undefined {
  return unlessChanged(() => openSync(`${pathOf(folder)}/${name}`, O_PATH | constants.O_NOFOLLOW));
}

function unlessChanged<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EINVAL"].includes(systemCode(error) ?? "")) return undefined;
    throw error;
  }
}

/**
 * Holds what `name` leads to from `root`, for the caller to close. Links are followed here and not by the kernel, so
 * nothing outside is ever looked up, and no answer depends on which files the host has.
 */
export function openInside(root: string, name: string): number | "missing" | "outside" | "too-deep" {
  const top = unlessChanged(() => openPath(root));
  if (top === undefined) return "missing";
  const held = [top];
  const release = (keep: number): void => {
    for (const descriptor of held.splice(keep)) closeSync(descriptor);
  };
  try {
    const pending = name.split("/");
    for (let steps = 0; pending.length > 0; steps++) {
      const [step = "", folder = top] = [pending.shift(), held.at(-1)];
      if (steps === MAX_STEPS) return "too-deep";
      if (step === "" || step === ".") continue;
      if (step === "..") {
        if (held.length === 1) return "outside";
        release(held.length - 1);
        continue;
      }
      const entry = openEntry(folder, step);
      if (entry === undefined) return "missing";
      held.push(entry);
      if (!fstatSync(entry).isSymbolicLink()) continue;
      release(held.length - 1);
      let link = unlessChanged(() => readlinkSync(`${pathOf(folder)}/${step}`));
      if (link === undefined) return "missing";
      if (isAbsolute(link)) {
        const start = [root, readlinkSync(pathOf(top))].find((path) => `${link}/`.startsWith(`${path}/`));
        if (start === undefined) return "outside";
        link = link.slice(start.length);
        release(1);
      }
      pending.unshift(...link.split("/"));
    }
    return held.pop() ?? "missing";
  } finally {
    release(0);
  }
}
