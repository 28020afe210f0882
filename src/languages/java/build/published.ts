import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { classOf } from "./classes.js";
import { classesInJar } from "./jars.js";
import type { JavaLayout } from "./layout.js";

/** Those of `files` whose class no library holds. A test could read a library's copy, which would not have the bug. */
export function withoutPublished({ libraries, project }: JavaLayout, files: string[]): string[] {
  const jars = readdirSync(libraries).map((name) => classesInJar(readFileSync(join(libraries, name))));
  return files.filter((file) => {
    const name = classOf(project, file);
    return !jars.some((classes) => classes?.has(name));
  });
}
