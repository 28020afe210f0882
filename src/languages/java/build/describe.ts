import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { BranchmarkError } from "../../../support/errors.js";
import type { JavaProject } from "../definition.js";
import type { JavaManifest } from "../manifest.js";
import { adjusted, narrowed } from "./adjust.js";
import { declaredProject, type Places } from "./declared.js";
import { hostJdk } from "./jdk.js";
import { askMaven } from "./maven/ask.js";

const DECIDED_BY_POM = ["resources", "testResources", "processorPath", "release", "encoding"] as const;

/** Works out how the project is compiled and tested, and writes the files of that answer into `bundle`. */
export async function describeProject(
  context: Context,
  manifest: JavaManifest,
  places: Places,
  bundle: string,
): Promise<JavaProject> {
  const hasPom = existsSync(join(places.source, "pom.xml"));
  const usesMaven = hasPom && !manifest.classpath && !manifest.testClasspath;
  checkFields(manifest, hasPom, usesMaven);
  await context.requirePackages(manifest.packages);
  const jdk = await hostJdk(context);
  if (!usesMaven) return adjusted(await declaredProject(context, manifest, places, jdk.feature, bundle), manifest);
  const project = await askMaven(context, manifest, places.source, jdk, bundle);
  return adjusted(narrowed(project, manifest), manifest);
}

function checkFields(manifest: JavaManifest, hasPom: boolean, usesMaven: boolean): void {
  if (usesMaven) {
    const field = DECIDED_BY_POM.find((name) => manifest[name] !== undefined);
    if (field) throw new BranchmarkError(`${field}: the pom.xml decides this. To do without Maven, give a classpath.`);
    return;
  }
  const reason = hasPom ? "Maven is not asked when a classpath is given" : "the source has no pom.xml at its root";
  if (manifest.maven) throw new BranchmarkError(`maven: ${reason}.`);
  const needed = manifest.harness ? (["production"] as const) : (["production", "tests"] as const);
  if (needed.some((field) => !manifest[field]))
    throw new BranchmarkError(`${needed.join(" and ")} must name the source roots, since ${reason}.`);
}
