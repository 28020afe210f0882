import { afterEach, expect, test, vi } from "vitest";
import { ensurePackages, missingPackages } from "../../src/setup/packages.js";
import { fakeMachine } from "./fake-machine.js";

const AS_USER = "\n  sudo apt-get update && sudo apt-get install -y --no-install-recommends libdemo-dev";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function machineWith(uid, options = {}, { alone = false } = {}) {
  const machine = fakeMachine(options);
  vi.stubEnv("PATH", alone ? machine.dir : machine.env.PATH);
  vi.spyOn(process, "getuid").mockReturnValue(uid);
  return machine;
}

test("a package that another provides is present, and one that was removed is not", async () => {
  machineWith(0, { status: "installed zlib1g-dev libz-dev (= 1.2), libz1-dev\nconfig-files cmake \n" });
  expect(await missingPackages(["make", "libz-dev", "libz1-dev", "cmake", "cmake", "zlib"])).toEqual(["cmake", "zlib"]);
});

test.each([0, 1000])("user %i is asked once, and gets only what is missing", async (uid) => {
  const machine = machineWith(uid);
  const consent = vi.fn(async () => true);
  await ensurePackages(["make", "libdemo-dev"], consent);
  await ensurePackages(["make", "libdemo-dev"], consent);
  expect(consent.mock.calls).toEqual([[["libdemo-dev"]]]);
  expect(machine.calls()).toEqual([
    expect.stringMatching(/ update$/),
    expect.stringMatching(/ install -y --no-install-recommends libdemo-dev$/),
  ]);
});

test.each([
  ["no sudo", undefined],
  ["a sudo that refuses", "exit 1"],
])("a user with %s gets the command for an administrator", async (_, sudo) => {
  const machine = machineWith(1000, { scripts: { sudo } }, { alone: true });
  await expect(ensurePackages(["libdemo-dev"], async () => true)).rejects.toThrow(`an administrator run:${AS_USER}`);
  expect(machine.calls()).toEqual([]);
});

test("an install that fails gives the command to try again", async () => {
  machineWith(1000, { scripts: { "apt-get": "exit 100" } });
  await expect(ensurePackages(["libdemo-dev"], async () => true)).rejects.toThrow(`To try again, run:${AS_USER}`);
});

test("a machine without dpkg is told what Branchmark runs on", async () => {
  machineWith(0, { scripts: { "dpkg-query": undefined } }, { alone: true });
  await expect(missingPackages(["make"])).rejects.toThrow("runs on Debian and Ubuntu");
});
