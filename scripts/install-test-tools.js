// Installs the system packages that the tests and the benchmark use, so that no test has a reason to skip.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { consent } from "../dist/cli/consent.js";
import { jdkPackages, mavenPackages } from "../dist/languages/java/build/installed.js";
import { AFL_PACKAGES, NATIVE_PACKAGES } from "../dist/languages/native/build/llvm.js";
import { catalogManifests } from "../dist/loading/manifest.js";
import { ensurePackages, SANDBOX_PACKAGES } from "../dist/setup/packages.js";

const forCatalog = (await catalogManifests()).flatMap((manifest) => manifest.packages);
const forJava = [...(await jdkPackages()), ...(await mavenPackages())];
const forPython = ["g++", "less", "python3-dev", "python3-pip", "tzdata"];
const forTests = ["ccache", "chromium-headless-shell", "cmake", "fonts-liberation", "git", "unzip", "zip"];
try {
  await ensurePackages(
    [...SANDBOX_PACKAGES, ...NATIVE_PACKAGES, ...AFL_PACKAGES, ...forJava, ...forPython, ...forCatalog, ...forTests],
    (packages) => consent(packages, true),
  );
} catch (error) {
  console.error(`branchmark: ${error.message}`);
  process.exit(1);
}
const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const doctor = spawnSync(process.execPath, [cli, "doctor", "--java", "--go"], { stdio: ["ignore", 2, 2] });
process.exit(doctor.status ?? 1);
