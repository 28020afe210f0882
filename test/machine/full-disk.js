// full-disk.js CACHE CASE grades a case while the small disk at CACHE is filled, and prints the results.
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Branchmark } from "../../dist/index.js";

const [cacheDir, json] = process.argv.slice(2);
const { suite, task, files } = JSON.parse(json);
const submission = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
const filler = join(cacheDir, "filler");
const branchmark = new Branchmark({ cacheDir });

const grade = () =>
  branchmark.grade(suite, task, submission).then(
    ({ passed, reward, outcome }) => ({ passed, reward, outcome }),
    (error) => ({ error: error.message }),
  );

function fill(bytesLeft) {
  const { bavail, bsize } = statfsSync(cacheDir);
  try {
    writeFileSync(filler, Buffer.alloc(bavail * bsize - bytesLeft));
  } catch (error) {
    if (error.code !== "ENOSPC") throw error;
  }
}

const during = [await grade()];
// With a little room, our own small writes work and those in a sandbox fail.
for (const bytesLeft of [0, 200_000]) {
  fill(bytesLeft);
  during.push(await grade());
  rmSync(filler);

  const graded = grade();
  await sleep(30);
  fill(bytesLeft);
  await sleep(150);
  rmSync(filler);
  during.push(await graded);
}
console.log(JSON.stringify({ during, after: await grade() }));
await branchmark.close();
