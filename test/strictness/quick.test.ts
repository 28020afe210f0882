// The first cases of each language. `all.long.test.ts` and `../go/strictness.long.test.ts` have the rest.
import { describe } from "vitest";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";
import { testCases } from "./cases.js";
import { goCases } from "./go.js";
import { javaCases } from "./java.js";
import { javascriptCases } from "./javascript.js";
import { pythonCases } from "./python.js";

useSharedMavenRepository();
const context = testContext();
const firstTwo = (cases) => cases.slice(0, 2);

describe("Python", async () => testCases(await pythonCases(context), firstTwo));
describe("JavaScript", async () => testCases(await javascriptCases(context, "node-test"), firstTwo));
describe("Java", async () => testCases(await javaCases(context), firstTwo));
describe("Go", async () => testCases(await goCases(context), (cases) => cases.slice(0, 1)));
