import { describe } from "vitest";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";
import { testCases } from "./cases.js";
import { javaCases } from "./java.js";
import { javascriptCases } from "./javascript.js";
import { pythonCases } from "./python.js";

useSharedMavenRepository();
const context = testContext();

const everyFourth = (cases) => cases.filter((_, index) => index % 4 === 0);

describe("Python", async () => testCases(await pythonCases(context)));
describe("node:test", async () => testCases(await javascriptCases(context, "node-test")));
describe("tape", async () => testCases(await javascriptCases(context, "tape"), everyFourth));
describe("vitest", async () => testCases(await javascriptCases(context, "vitest"), everyFourth));
describe("Jest", async () => testCases(await javascriptCases(context, "jest"), everyFourth));
describe("Mocha", async () => testCases(await javascriptCases(context, "mocha"), everyFourth));
describe("Java", async () => testCases(await javaCases(context)));
