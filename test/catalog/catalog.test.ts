import { catalogManifests } from "../../src/targets/catalog.js";
import { describeRealPrograms } from "../support/real-program.js";

const native = (await catalogManifests()).filter(({ language }) => language !== "java");
describeRealPrograms(
  native.map(({ name }) => name),
  "30s",
);
