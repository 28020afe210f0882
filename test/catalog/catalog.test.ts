import { isNative } from "../../src/languages/native/definition.js";
import { catalogManifests } from "../../src/loading/manifest.js";
import { describeRealPrograms } from "../support/real-program.js";

const native = (await catalogManifests()).filter(isNative);
describeRealPrograms(
  native.map(({ name }) => name),
  "30s",
);
