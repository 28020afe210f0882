import { describe } from "vitest";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";
import { childTests } from "./java-children.js";

useSharedMavenRepository();
const context = testContext();

describe.each([
  { junit: 4, ways: ["defined", "thread", "shell"] },
  { junit: 5, ways: ["loader", "defined", "no_variables", "grandchild"], thorough: true },
])("JUnit $junit", (setup) => childTests(context, setup));
