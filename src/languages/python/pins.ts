import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeReadable } from "../../support/files.js";
import { StoredFormat } from "../../support/stored.js";
import { Sha256 } from "../../support/validation.js";
import { notAPin } from "../interpreted/package-manager.js";
import { PackageName, PackageVersion } from "./environment/settings.js";

const WHEELS_FILE = "requirements.txt";
const SOURCES_FILE = "sources.json";
const PIP_PIN = /^\w[\w.-]*==[\w.!+-]+ --hash=\w+:[0-9a-f]+$/;

/** A package that has no wheel, and is built from its source archive. */
const SourcePin = z.object({
  name: PackageName,
  version: PackageVersion,
  sha256: Sha256,
  /** The pins of the wheels that its build needs. */
  tools: z.array(z.string()),
});
export type SourcePin = z.infer<typeof SourcePin>;

const sourcesFormat = new StoredFormat("python-sources", 1, z.object({ sources: z.array(SourcePin) }));

export interface Pins {
  /** Each is `NAME==VERSION --hash=sha256:HASH`. */
  wheels: string[];
  sources: SourcePin[];
}

export async function writePins(dir: string, { wheels, sources }: Pins): Promise<void> {
  await writeReadable(join(dir, WHEELS_FILE), wheels.map((line) => `${line}\n`).join(""));
  if (sources.length > 0) await writeReadable(join(dir, SOURCES_FILE), sourcesFormat.stringify({ sources }));
}

/** Refuses pins that would have pip read anything but the index. */
export async function readPins(dir: string): Promise<Pins> {
  const wheels = (await readFile(join(dir, WHEELS_FILE), "utf8")).split("\n").filter(Boolean);
  const { sources = [] } = (await sourcesFormat.readIfPresent(join(dir, SOURCES_FILE))) ?? {};
  const invalid = [...wheels, ...sources.flatMap(({ tools }) => tools)].find((line) => !PIP_PIN.test(line));
  if (invalid !== undefined) throw notAPin(JSON.stringify(invalid));
  return { wheels, sources };
}
