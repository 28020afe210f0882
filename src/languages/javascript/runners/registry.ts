import { choose } from "../../../support/errors.js";
import { jest } from "./jest.js";
import { mocha } from "./mocha.js";
import { nodeTest } from "./node-test.js";
import type { NodeRunner } from "./runner.js";
import { tape } from "./tape.js";
import { vitest } from "./vitest.js";

export const NODE_RUNNERS: NodeRunner[] = [nodeTest, vitest, tape, jest, mocha];

export const RUNNER_NAMES: string[] = NODE_RUNNERS.map(({ name }) => name);

export const runnerNamed = (name: string): NodeRunner => choose("runner", name, NODE_RUNNERS);
