import { catalogNames } from "../../src/targets/catalog.js";
import { describeRealPrograms } from "../support/real-program.js";

describeRealPrograms(await catalogNames(), "30s");
