import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

// Builds and fuzzes every catalog program, which is too slow for `npm test`.
export default defineConfig({
  test: {
    ...base.test,
    include: ["test/catalog/*.test.ts"],
    exclude: [],
    testTimeout: 3_600_000,
    hookTimeout: 3_600_000,
    reporters: ["verbose"],
  },
});
