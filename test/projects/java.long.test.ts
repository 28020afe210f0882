import { useSharedMavenRepository } from "../support/maven.js";
import { testProjects } from "./support.js";

useSharedMavenRepository();

// Each count is of methods, however many times one of them runs.
testProjects([
  {
    name: "java-diff-utils",
    source: {
      debian: "java-diff-utils_4.9.orig.tar.xz",
      sha256: "0fdad63b37fabef8057c5e2c58a8bebce26ad1cb90261e92c6d1715b086bfb8e",
    },
    passing: 92,
  },
]);
