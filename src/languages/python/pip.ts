import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { describeEnding, exec } from "../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../support/errors.js";
import { makeDir, writeReadable } from "../../support/files.js";
import { packageFile } from "../../support/package-files.js";
import { copyTree } from "../../support/tree.js";
import { GiB } from "../../support/units.js";
import { runClient } from "../../targets/registries/client.js";
import { normalName, PIP_PACKAGES, PYTHON, runPip } from "../../targets/registries/pypi.js";
import type { PackageManager } from "../interpreted/package-manager.js";
import { checkPipPins } from "./pins.js";
import { runnerNamed } from "./runners/registry.js";

const PINS = "requirements.txt";
/** A name, with extras, versions and markers. Anything else, such as a URL or a path, would have pip run a build. */
const REQUIREMENT = /^(?!.*\.(whl|zip|tar|t?gz|bz2|xz)\b)\w[\w.-]*\s*(\[[\w.,\s-]*\])?[\w.,*+!<>=~()\s]*(;[^@\n]*)?$/;

const Declared = z.object({ name: z.string(), requirements: z.array(z.string()) });

/** The part of `pip install --report` that is read. */
interface Report {
  install: { metadata: { name: string; version: string }; download_info: { archive_info: { hash?: string } } }[];
}

const nameIn = (requirement: string): string => normalName(/^[\w.-]*/.exec(requirement)?.[0] ?? "");

export const pip: PackageManager = {
  interpreterId: () => realpath(PYTHON[0]),

  async request({ signal }, { dependencies, runner }, { root }) {
    const argv = [packageFile("runtime/python/declared.py"), root];
    const output = await runClient("Reading them", [...PYTHON, ...argv], { signal });
    const declared = Declared.parse(JSON.parse(output));
    const wanted = dependencies ?? declared.requirements;
    const invalid = wanted.find((requirement) => !REQUIREMENT.test(requirement));
    if (invalid !== undefined)
      throw new BranchmarkError(
        `"${invalid}" is not a package in the index. List what the tests need in dependencies, each as NAME==VERSION.`,
      );
    const wantedNames = new Set(wanted.map(nameIn));
    const forRunner = runnerNamed(runner).packages.filter((name) => !wantedNames.has(name));
    return { project: normalName(declared.name), wanted: [...wanted, ...forRunner].join("\n") };
  },

  async pin(context, { project, wanted = "" }, to) {
    await context.requirePackages(PIP_PACKAGES);
    const options = ["--dry-run", "--ignore-installed", "--only-binary=:all:", "--quiet", "--report=-"];
    const output = await runPip(["install", ...options, "--target", to, ...wanted.split("\n")], context.signal);
    const report: Report = JSON.parse(output);
    // A published copy of the project is a clean one, which a test could print or compare with.
    const packages = report.install.filter(({ metadata }) => normalName(metadata.name) !== project);
    const lines = packages.map(({ metadata: { name, version }, download_info }) => {
      const { hash } = download_info.archive_info;
      if (!hash) throw new BranchmarkError(`The index gives no hash for ${name} ${version}.`);
      return `${name}==${version} --hash=${hash.replace("=", ":")}\n`;
    });
    await writeReadable(join(to, PINS), lines.sort().join(""));
  },

  async install(context, pins, to) {
    const { cache, sandbox, signal } = context;
    checkPipPins(join(pins, PINS));
    await context.requirePackages(PIP_PACKAGES);
    await cache.withScratch(async (scratch) => {
      const dir = await makeDir(join(scratch, "packages"));
      const options = ["--require-hashes", "--only-binary=:all:", "--no-deps", "--no-compile", "--quiet"];
      await runPip(["install", ...options, "--target", dir, "-r", join(pins, PINS)], signal);
      // A file that does not compile is one for another version of Python, and no failure.
      const result = await exec(sandbox, {
        argv: ["python3", "-m", "compileall", "-qq", "--invalidation-mode=unchecked-hash", "/packages"],
        root: "agent",
        mounts: [{ host: dir, path: "/packages", writable: true }],
        limits: { wallSeconds: 1800, memoryBytes: 4 * GiB, processes: 64, fileBytes: GiB },
        signal,
      });
      throwIfCancelled(signal);
      if (result.ended !== "exited") throw new BranchmarkError(`Compiling the packages ${describeEnding(result)}.`);
      await copyTree(dir, to);
    });
  },
};
