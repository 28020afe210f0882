import { choose } from "../../../support/errors.js";
import { pytest } from "./pytest.js";
import type { PythonRunner } from "./runner.js";

const PYTHON_RUNNERS: PythonRunner[] = [pytest];

export const DEFAULT_RUNNER: string = pytest.name;

export const RUNNER_NAMES: string[] = PYTHON_RUNNERS.map(({ name }) => name);

export const runnerNamed = (name: string): PythonRunner => choose("runner", name, PYTHON_RUNNERS);
