import type { Artifact } from "./artifacts.js";

export const JAZZER: Artifact = {
  coordinate: "com.code-intelligence:jazzer:0.30.0",
  sha256: "8bdeac017bcd3d9473c9772fac62111c4df830188571def1d001a1b743a62b2f",
};

/** What a harness is compiled against. */
export const JAZZER_API: Artifact = {
  coordinate: "com.code-intelligence:jazzer-api:0.30.0",
  sha256: "d36a725cfedcb7f3590206866cc2836f84d12afccf7c98912f5c720e4d2208d7",
};

export const JAZZER_API_PACKAGE = "com.code_intelligence.jazzer.api.";
