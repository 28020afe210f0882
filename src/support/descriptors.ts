// A sandboxed process can swap a folder for a link at any moment, so a path that was checked may lead elsewhere when it
// is used. A descriptor keeps its meaning.
import { closeSync, constants, fstatSync, openSync, readlinkSync } from "node:fs";
import { isAbsolute } from "node:path";
import { systemCode } from "./errors.js";

/** Linux's flag, which Node does not name. The descriptor only refers to the file, so a pipe or a device notices nothing. */
export const O_PATH = 0o10000000;
/** Ends a loop of links, and bounds the descriptors that are open at once. */
const MAX_STEPS = 256;

/** A path to the file that the descriptor refers to, wherever that has been moved. */
export const pathOf = (descriptor: number): string => `/proc/self/fd/${descriptor}`;

/** A descriptor that refers to the file or folder, and cannot read or write it. */
export const openPath = (path: string): number => openSync(path, O_PATH);

/** Like `openPath`, for a name in a folder. It does not follow a link, and returns undefined if the name is gone. */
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
 * Opens what `name` leads to from `root`, as `openPath` does, for the caller to close. Links are followed here and not
 * by the kernel, so nothing outside is ever looked up, and no answer depends on which files the host has.
 */
export function openInside(root: string, name: string): number | "missing" | "outside" | "too-deep" {
  const top = unlessChanged(() => openPath(root));
  if (top === undefined) return "missing";
  // One descriptor for each step from the root down to where the walk is.
  const stack = [top];
  const popToDepth = (depth: number): void => {
    for (const descriptor of stack.splice(depth)) closeSync(descriptor);
  };
  try {
    const pending = name.split("/");
    for (let steps = 0; pending.length > 0; steps++) {
      if (steps === MAX_STEPS) return "too-deep";
      const step = pending.shift() ?? "";
      if (step === "" || step === ".") continue;
      if (step === "..") {
        if (stack.length === 1) return "outside";
        popToDepth(stack.length - 1);
        continue;
      }
      const folder = stack.at(-1) ?? top;
      const entry = openEntry(folder, step);
      if (entry === undefined) return "missing";
      stack.push(entry);
      if (!fstatSync(entry).isSymbolicLink()) continue;

      popToDepth(stack.length - 1);
      let link = unlessChanged(() => readlinkSync(`${pathOf(folder)}/${step}`));
      if (link === undefined) return "missing";
      if (isAbsolute(link)) {
        // The link may name the root as it was given, or by its real path.
        const rootPaths = [root, readlinkSync(pathOf(top))];
        const prefix = rootPaths.find((path) => `${link}/`.startsWith(`${path}/`));
        if (prefix === undefined) return "outside";
        link = link.slice(prefix.length);
        popToDepth(1);
      }
      pending.unshift(...link.split("/"));
    }
    return stack.pop() ?? "missing";
  } finally {
    popToDepth(0);
  }
}
