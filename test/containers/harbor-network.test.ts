// Every request here is for a server that the test itself starts.
import { expect, test } from "vitest";
import { ownServer } from "../harbor/servers.js";
import { imported, SOLUTION, sweTask } from "../harbor/tasks.js";
import { library } from "../support/product.js";
import { BASE } from "./machine.js";

const branchmark = library({ sandbox: "podman" });
const seed = (text) => ({ final_seed: Buffer.from(text) });
const TOOL = '[ "$(cat final_seed)" = opensesame ]';

/** Like most verifiers, it fetches its tool when it runs, and writes 0 whatever goes wrong. It also tries `other`. */
const fetching = (tool, other = tool) => `#!/bin/bash
# The name is localhost, which a verifier takes for its own container unless it is told otherwise.
fetch() { no_proxy= NO_PROXY= /usr/lib/apt/apt-helper download-file "http://$1/tool" "$2"; }
fetch ${other.place} /tmp/other
(exec 3<>/dev/tcp/127.0.0.1/${other.port}) && echo "connected directly"
fetch ${tool.place} /tmp/tool && bash /tmp/tool
echo $((! $?)) > /logs/verifier/reward.txt
`;

test("a verifier fetches its tools, and reaches nothing else of this machine", async () => {
  const [tool, other] = [await ownServer(TOOL, { isOpened: true }), await ownServer("a secret")];
  const word = sweTask(BASE, { ...SOLUTION, "tests/test.sh": fetching(tool, other) });
  const { suite } = await imported(branchmark, { word }, { fullReward: 1 });
  const grade = await branchmark.grade(suite, "word", seed("opensesame"));
  expect(grade).toMatchObject({ passed: true, output: expect.not.stringContaining("connected directly") });
  expect(await branchmark.grade(suite, "word", seed("open"))).toMatchObject({ passed: false, reward: 0 });
  expect(other.requests).toEqual([]);

  tool.close();
  await expect(branchmark.grade(suite, "word", seed("opensesame"))).rejects.toThrow(/could not reach .*ECONNREFUSED/);
});

test("a verifier that declares no network has none", async () => {
  const tool = await ownServer(TOOL, { isOpened: true });
  const closed = { "task.toml": '[verifier]\nnetwork_mode = "no-network"', "tests/test.sh": fetching(tool) };
  const word = sweTask(BASE, { ...SOLUTION, ...closed });
  await expect(imported(branchmark, { word })).rejects.toThrow("Its solution earns 0");
  expect(tool.requests).toEqual([]);
});
