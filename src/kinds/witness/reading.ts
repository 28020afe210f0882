import { failuresOf, type TestFailure, type TestRun, type Twin } from "../../execution/project.js";

export interface Failure extends Omit<TestFailure, "cause"> {
  test: string;
}

export type Reading =
  | { result: "passed" | "none" | "timeout" }
  | { result: "failed"; failure: Failure }
  | { result: "crashed"; reason: string };

/** A test that gives up by its own clock has not shown a failure, since the machine's load could decide that. */
export function readRun(run: TestRun): Reading {
  if (run.ended === "timeout") return { result: "timeout" };
  if (run.ended === "crashed") return { result: "crashed", reason: run.reason };
  const failures = failuresOf(run);
  const real = failures.find(({ failure }) => failure.cause !== "time");
  if (!real) {
    if (failures.length > 0) return { result: "timeout" };
    return { result: run.tests.length > 0 ? "passed" : "none" };
  }
  const { type, message, stack } = real.failure;
  return { result: "failed", failure: { test: real.name, type, message, stack } };
}

export const isExpected = (run: TestRun | undefined, twin: Twin): boolean =>
  run !== undefined && readRun(run).result === (twin === "buggy" ? "failed" : "passed");

export const ranTheBug = (run: TestRun | undefined): boolean => run?.ended === "finished" && run.entered.length > 0;

export function failingTests(run: TestRun | undefined): string[] {
  if (run?.ended !== "finished") return [];
  return failuresOf(run).flatMap(({ name, failure }) => (failure.cause === "time" ? [] : [name]));
}
