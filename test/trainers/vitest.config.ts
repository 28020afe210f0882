import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

// Installs torch and the training libraries, and fetches a small model.
export default defineConfig({
  test: {
    ...base.test,
    include: ["test/trainers/*.test.ts"],
    exclude: [],
    testTimeout: 3_600_000,
    hookTimeout: 3_600_000,
    reporters: ["verbose"],
  },
});
