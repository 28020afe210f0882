import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: [
      "**/*.long.test.ts",
      "test/catalog/**",
      "test/all-agents/**",
      "test/containers/**",
      "test/docs/slow-pages.test.ts",
      "test/package/**",
      "test/temporal/**",
      "test/trainers/**",
      "test/large-suite/**",
    ],
    setupFiles: ["test/support/scrub-environment.ts"],
    // Tests compile and fuzz real programs. These limits catch a hang; they measure nothing.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: 2,
    // Loading the product anew for each file would take minutes in all.
    isolate: false,
  },
});
