import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { Engine } from "../../src/sandbox/container/engine.js";
import { runOnHost } from "../../src/support/host-command.js";
import { CALLERS, knownBugsTarget } from "../crash/targets.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, cliJson, library, startCli, targetFolder } from "../support/product.js";
import { recordsSuite, recordsTarget } from "../support/records.js";
import { BASE, succeed, TOOLCHAIN } from "./machine.js";

const branchmark = library();
const podman = await Engine.open("podman");

describe("the same verdicts as under bubblewrap", () => {
  const WAYS = [[["--sandbox", "podman"]], [["--sandbox", "podman", "--toolchain", TOOLCHAIN]]];

  test.each(WAYS)("%j", async (options) => {
    const env = { BRANCHMARK_CACHE: folder() };
    const cover = ["cover", recordsTarget(), corpus(["RFN2", "RFLtab"])];
    expect(await cliJson([...cover, ...options], { env })).toEqual(await cliJson(cover));
    const triage = ["triage", knownBugsTarget(), corpus([CALLERS[0], "clean"])];
    const verdicts = await cliJson([...triage, ...options], { env });
    expect(verdicts).toEqual(await cliJson(triage));
    expect(verdicts.inputs.map(({ verdict }) => verdict)).toEqual(["new", "clean"]);
  });

  test("a run with a program as its agent, whose tools come over a socket", async () => {
    const [{ suite }, out] = [await recordsSuite(branchmark), join(folder(), "run")];
    const agent = { command: "printf RFLtak > final_seed; verify | grep -q 'reward.:2' || rm final_seed" };
    await library({ sandbox: "podman" }).run({ suite, agents: [agent], out });
    expect((await cliJson(["report", out])).rows).toMatchObject([{ errors: 0, passRate: 1 }]);
  });
});

describe("a target that comes as an image", () => {
  const IMAGE = "localhost/branchmark-test-target";
  const HARNESS = `#include <gate.h>
    int LLVMFuzzerTestOneInput(const char *data, unsigned long size) {
      if (size > 0 && data[0] == GATE) return 0;
      return 0;
    }`;
  const build = (gate) => {
    const Dockerfile = `FROM ${TOOLCHAIN}\nCOPY gate.h /usr/include/\nCOPY main.c /code/\n`;
    const context = folder({ Dockerfile, "gate.h": `#define GATE '${gate}'`, "main.c": HARNESS });
    return podman.build(IMAGE, context, [], new AbortController().signal);
  };
  const target = (fields = {}) =>
    targetFolder({}, { source: { image: IMAGE, path: "/code" }, image: IMAGE, ...fields });

  test("has its source and headers from there, and is built again when the image changes", async () => {
    const command = ["cover", target(), corpus(["a", "b"]), "--branch", "main.c:3:23=true"];
    const taken = async () => (await cliJson(command)).inputs.map((input) => input.taken);
    await build("a");
    expect(await taken()).toEqual([true, false]);
    await build("b");
    expect(await taken()).toEqual([false, true]);
  });

  test.each([
    [{ image: "localhost/absent" }, "podman pull localhost/absent"],
    [{ image: BASE }, `The image ${BASE} lacks these packages: clang-19`],
    [{ source: { image: IMAGE, path: "/absent" } }, "has no folder /absent"],
    [{ source: { image: IMAGE, path: "code" } }, "expected a folder of the image"],
    [{ image: "--privileged" }, "expected the name of an image"],
  ])("%j gives a clear error", async (fields, message) => {
    await build("a");
    expect(await cli(["cover", target(fields), corpus(["a"])])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  });
});

test("no container outlives a kill -9", async () => {
  const running = async () =>
    (await podman.runOrThrow("list", ["ps", "-aq", "--filter", "label=branchmark.owner"])).split("\n");
  const before = await running();
  const added = async () => (await running()).filter((id) => !before.includes(id));
  const { suite } = await recordsSuite(branchmark);
  const args = [
    "run",
    suite,
    "--sandbox",
    "podman",
    "--agent",
    "command",
    "--command",
    "touch here; sleep 1000",
    "--out",
    folder(),
  ];
  const cache = join(process.env.BRANCHMARK_CACHE, "scratch");
  const { child } = startCli(args);
  const patiently = { timeout: 300_000, interval: 1000 };
  await vi.waitUntil(
    () => readdirSync(cache, { recursive: true }).some((path) => path.endsWith("workspace/here")),
    patiently,
  );
  const own = await added();
  expect(own).not.toEqual([]);
  child.kill("SIGKILL");
  await vi.waitUntil(async () => !(await running()).some((id) => own.includes(id)), patiently);
});

describe("the image runs the whole command line", () => {
  const PRIVILEGES = [
    "--cap-add=SYS_ADMIN",
    "--cap-add=NET_ADMIN",
    "--security-opt=seccomp=unconfined",
    "--security-opt=apparmor=unconfined",
  ];
  const inImage = (privileges, work, args) => [
    ...[...podman.argv, "run", "--rm", ...podman.containerOptions(`branchmark-test-${Date.now()}`)],
    ...[...privileges, "--volume", `${work}:/work`, TOOLCHAIN, ...args],
  ];

  test("with the privileges that the docs list, and its suite works outside", async () => {
    const work = recordsTarget();
    chmodSync(work, 0o755);
    const run = (...args) => succeed(inImage([...PRIVILEGES, "--volume", `${cache}:/cache`], work, args));
    const cache = folder();
    await run("make", "reach", ".", "--time", "5s", "--count", "1", "--out", "suite");
    await run("run", "suite", "--agent", "oracle", "--out", "run");
    expect(JSON.parse(await run("report", "run", "--json")).rows).toMatchObject([{ trials: 1, passRate: 1 }]);
    expect(await branchmark.check(join(work, "suite"), { repeats: 1 })).toMatchObject({ sound: true });
  });

  test("without them, it says what it needs", async () => {
    const { code, stdout } = await runOnHost(inImage([], folder(), ["doctor"]));
    expect([code, stdout]).toEqual([1, expect.stringContaining("docs/containers.md")]);
  });
});
