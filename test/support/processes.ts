import { readdirSync, readFileSync } from "node:fs";

/** The command lines of the machine's processes that hold `text`. */
export function processesWith(text) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        return [readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ")];
      } catch {
        return [];
      }
    })
    .filter((line) => line.includes(text));
}

/** The living processes below `parent`, each before its own children. */
export function descendantsOf(parent) {
  try {
    const lists = readdirSync(`/proc/${parent}/task`).map((id) => readFileSync(`/proc/${parent}/task/${id}/children`));
    return (lists.join(" ").match(/\d+/g) ?? []).flatMap((pid) => {
      const line = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
      return [{ pid: Number(pid), parent, line }, ...descendantsOf(Number(pid))];
    });
  } catch {
    return [];
  }
}
