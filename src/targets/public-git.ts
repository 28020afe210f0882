// Reads repositories whose addresses the user did not choose. They must be public, and get none of the user's logins.
import { lookup } from "node:dns/promises";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../core/context.js";
import { isOpenedByUser, isPublic, PRIVATE_HOSTS } from "../support/addresses.js";
import { BranchmarkError, throwIfCancelled } from "../support/errors.js";
import { runOnHost } from "../support/host-command.js";
import { lastLines } from "../support/text.js";
import { withoutLogin } from "./logins.js";

const LOOKUP_MS = 60_000;

const DEFAULT_PORTS: Record<string, string> = { "http:": "80", "https:": "443", "git:": "9418" };

async function requirePublic(url: string): Promise<void> {
  if (!URL.canParse(url) || url.includes("\\")) throw new BranchmarkError(`${withoutLogin(url)} is not an address`);
  const { hostname, port, protocol } = new URL(url);
  const place = `${hostname}:${port || DEFAULT_PORTS[protocol]}`;
  if (isOpenedByUser(place)) return;
  if (!/^([\w.-]+|\[[\da-f:]+\])$/i.test(hostname)) throw new BranchmarkError(`${hostname} is not a host's name`);
  // Behind a proxy, this machine may know no name at all.
  const found = await lookup(hostname.replace(/^\[|\]$/g, ""), { all: true }).catch(() => []);
  if (found.every(({ address }) => isPublic(address))) return;
  throw new BranchmarkError(`${place} is on this machine or a private network, and not in ${PRIVATE_HOSTS}`);
}

/** Has none of the user's settings or logins, so git can read only what anyone can. */
function anonymousEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => /^(PATH|\w+_proxy|GIT_SSL_CAINFO)$/i.test(name));
  const own = { HOME: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" };
  return { ...Object.fromEntries(kept), ...own, GIT_ALLOW_PROTOCOL: "git:http:https" };
}

/** The commit that a branch, a tag or `HEAD` stands at now. */
export async function commitOfRef(context: Context, url: string, ref: string): Promise<string> {
  await context.requirePackages(["git"]);
  await requirePublic(url);
  // An annotated tag is an object of its own, and `^{}` gives its commit.
  const names = [`refs/heads/${ref}`, `refs/tags/${ref}^{}`, `refs/tags/${ref}`, ref];
  const { code, stdout, stderr } = await runOnHost(["git", "ls-remote", "--", url, ...names], {
    cwd: "/",
    env: anonymousEnvironment(),
    signal: AbortSignal.any([context.signal, AbortSignal.timeout(LOOKUP_MS)]),
  }).catch(() => {
    throwIfCancelled(context.signal);
    throw new BranchmarkError(`${withoutLogin(url)} did not answer in time`);
  });
  if (code !== 0) throw new BranchmarkError(`git cannot read ${withoutLogin(url)} (${lastLines(stderr, 1)})`);
  const listed = stdout.split("\n").map((line) => line.split("\t"));
  const [commit] = names.flatMap((wanted) => listed.find(([, name]) => name === wanted) ?? []);
  if (!commit) throw new BranchmarkError(`${withoutLogin(url)} has no branch or tag ${ref}`);
  return commit;
}

/** The mode with which git lists a submodule. */
const SUBMODULE_MODE = "160000 ";
const MAX_SUBMODULE_DEPTH = 8;

/** Fetches the submodules of the checkout in `dir`, one level at a time, so that each address is checked first. */
export async function fetchPublicSubmodules(context: Context, dir: string, depth = 0): Promise<void> {
  const git = async (...args: string[]): Promise<string[]> => {
    const options = { cwd: dir, env: anonymousEnvironment(), signal: context.signal };
    const { code, stdout, stderr } = await runOnHost(["git", ...args], options);
    if (code !== 0) throw new BranchmarkError(`Cannot get a submodule without a login:\n${lastLines(stderr, 5)}`);
    return stdout.split("\0");
  };
  const entries = (await git("ls-files", "--stage", "-z")).filter((entry) => entry.startsWith(SUBMODULE_MODE));
  if (entries.length === 0) return;
  if (depth === MAX_SUBMODULE_DEPTH) throw new BranchmarkError(`Submodules nest more than ${depth} deep.`);

  // This makes relative addresses whole, and writes them into the checkout's settings.
  await git("submodule", "--quiet", "init");
  for (const setting of await git("config", "--local", "--list", "-z")) {
    const [, url] = /^submodule\..*\.url\n(.*)$/s.exec(setting) ?? [];
    if (url !== undefined) await requirePublic(url);
  }
  await git("submodule", "--quiet", "update");
  for (const entry of entries) {
    const inner = join(dir, entry.slice(entry.indexOf("\t") + 1));
    // A repository can mark a submodule as one not to fetch.
    if (existsSync(join(inner, ".git"))) await fetchPublicSubmodules(context, inner, depth + 1);
  }
}
