import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { closure, sum } from "../dist/support/collections.js";
import { packageFile } from "../dist/support/package-files.js";

function status(pid) {
  try {
    const text = readFileSync(`/proc/${pid}/status`, "utf8");
    const field = (name) => new RegExp(`^${name}:\\s*(\\S+)`, "m").exec(text)?.[1];
    return {
      pid,
      name: field("Name"),
      parent: field("PPid"),
      peak: Number(field("VmHWM") ?? 0),
      resident: Number(field("VmRSS") ?? 0),
    };
  } catch {
    return { pid, peak: 0 };
  }
}

/** A process's peak memory in KB, by the kernel's record. */
export const peakMemory = (pid) => status(pid).peak;

const allProcesses = () =>
  readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map(status);

/** The memory in KB that a process uses at this moment, and that all its descendants use. */
export function residentMemory(pid) {
  const all = allProcesses();
  const children = (parent) => all.filter((entry) => entry.parent === String(parent));
  const below = closure(children(pid), (entry) => children(entry.pid));
  return { own: status(pid).resident, below: sum([...below].map(({ resident }) => resident)) };
}

/** The server is the first process below the sandbox's own two. */
function findServer(root) {
  const all = allProcesses();
  const childOf = (parent, name) =>
    all.find((entry) => parent && entry.parent === String(parent) && entry.name === name)?.pid;
  return childOf(childOf(childOf(root, "bwrap"), "bwrap"), "harness");
}

/** Runs the real command, and returns its wall time and the kernel's record of each process's peak memory, in KB. */
export async function coverMemory(name, batch) {
  const start = performance.now();
  const child = spawn(process.execPath, [packageFile("dist/cli/main.js"), "cover", name, batch, "--json"], {
    stdio: "ignore",
  });
  const peaks = { branchmark: 0, "fork server": 0 };
  let server = "";
  const timer = setInterval(() => {
    server ||= findServer(child.pid);
    peaks.branchmark = Math.max(peaks.branchmark, status(child.pid).peak);
    if (server) peaks["fork server"] = Math.max(peaks["fork server"], status(server).peak);
  }, 20);
  const [code] = await once(child, "close");
  clearInterval(timer);
  if (code !== 0) throw new Error(`cover ${name} exited with ${code}`);
  return { ...peaks, ms: performance.now() - start };
}
