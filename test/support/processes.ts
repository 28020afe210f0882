import { readdirSync, readFileSync } from "node:fs";

function commandLineOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
  } catch {
    return "";
  }
}

export const pidsWith = (text) =>
  readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && commandLineOf(name).includes(text))
    .map(Number);

/** The command lines of the machine's processes that hold `text`. */
export const processesWith = (text) => pidsWith(text).map(commandLineOf).filter(Boolean);

/** The living processes below `parent`, each before its own children. */
export function descendantsOf(parent) {
  try {
    const lists = readdirSync(`/proc/${parent}/task`).map((id) => readFileSync(`/proc/${parent}/task/${id}/children`));
    return (lists.join(" ").match(/\d+/g) ?? []).flatMap((pid) => {
      return [{ pid: Number(pid), parent, line: commandLineOf(pid) }, ...descendantsOf(Number(pid))];
    });
  } catch {
    return [];
  }
}
