import { testCases } from "../strictness/cases.js";
import { goCases } from "../strictness/go.js";
import { testContext } from "../support/product.js";

testCases(await goCases(testContext()));
