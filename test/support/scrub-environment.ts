// No test sees a key, a model endpoint or a home folder of the machine that runs it.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { removeTree } from "../../src/support/files.js";

const KEPT = /^(PATH|LANG|CI|TMPDIR|NODE_ENV|NODE_EXTRA_CA_CERTS|VITEST.*)$/;
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];

const home = mkdtempSync(join(tmpdir(), "branchmark test "));
process.env.HOME = home;
// Builds are named by their content, so tests share them.
process.env.BRANCHMARK_CACHE = join(tmpdir(), `branchmark test cache ${process.getuid?.()}`);

afterAll(() => removeTree(home));
