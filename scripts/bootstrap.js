// Brings a bare clone to the point where `dist/` runs. It uses nothing but Node, and does nothing when all is current.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

function fail(message) {
  console.error(`branchmark: ${message}`);
  process.exit(1);
}

function run(program, args) {
  // Progress goes to stderr, so that `npm start --silent -- --json` prints JSON alone.
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  const command = [program, ...args].join(" ");
  const reason = error ? `: ${error.message}` : "";
  fail(`\`${command}\` failed${reason}`);
}

/** Runs `work` unless `stampFile` shows that it last ran on the same input files. */
function whenChanged(inputs, stampFile, work) {
  const hash = createHash("sha256");
  for (const input of inputs) hash.update(input).update(readFileSync(join(root, input)));
  const digest = hash.digest("hex");
  const stamp = join(root, stampFile);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  work();
  writeFileSync(stamp, digest);
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) fail(`Node 20.19 or later is needed, and this is ${process.version}.`);

if (!process.argv.includes("--installed")) {
  whenChanged(["package-lock.json"], "node_modules/.installed", () =>
    run("npm", ["ci", "--include=dev", "--ignore-scripts"]),
  );
}

const filesIn = (dir) =>
  readdirSync(join(root, dir), { recursive: true })
    .map((name) => join(dir, name))
    .filter((name) => !name.startsWith("viewer/dist/") && statSync(join(root, name)).isFile())
    .sort();

const sources = filesIn("src");
whenChanged(["tsconfig.json", ...sources], "dist/.built", () => {
  rmSync(join(root, "dist"), { recursive: true, force: true });
  run(join(root, "node_modules/.bin/tsc"), []);
  run(join(root, "node_modules/.bin/vite"), ["build", "--config", "scripts/cli.vite.config.js"]);
  chmodSync(join(root, "dist/cli/main.js"), 0o755);
});
// The viewer runs the report's own analyses, and holds a copy of its libraries.
whenChanged(["package-lock.json", ...sources, ...filesIn("viewer")], "viewer/dist/.built", () =>
  run(join(root, "node_modules/.bin/vite"), ["build", "viewer"]),
);
