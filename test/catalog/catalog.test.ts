import { isNative } from "../../src/core/target.js";
import { catalogManifests } from "../../src/loading/catalog.js";
import { describeRealPrograms } from "../support/real-program.js";

const native = (await catalogManifests()).filter(isNative);
describeRealPrograms(
  native.map(({ name }) => name),
  "30s",
);
