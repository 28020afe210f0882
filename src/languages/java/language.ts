import type { Context } from "../../core/context.js";
import { faultRules } from "../../execution/faults/rules.js";
import { prompt } from "../../support/package-files.js";
import type { FaultSupport, LanguageSupport } from "../parts.js";
import { fetchArtifacts, jarEntry } from "./build/artifacts.js";
import { JAZZER, JAZZER_API } from "./build/jazzer.js";
import { manifests } from "./bundle.js";
import { cheats } from "./cheats.js";
import { declaresTests, JAVA } from "./code.js";
import { digests, JavaDefinition, type JavaTarget } from "./definition.js";
import { findIntrospection } from "./introspection.js";
import type { JavaManifest } from "./manifest.js";
import { ASM } from "./testing/runtime.js";
import { toolchain } from "./toolchain.js";

/** The code that builds and runs Java is imported on demand, so that other commands start without the zip library. */
export const java: LanguageSupport<JavaManifest, JavaDefinition> = {
  names: [{ name: "java", title: "Java", code: JAVA }],
  definition: JavaDefinition,
  digests,
  manifests,
  toolchain,
  fetchForExport: fetchJars,
  faults: faultSupport,
  syntax: async () => (await import("./syntax.js")).javaSyntax,
  witness: (target) => ({
    project: async (context) => (await import("./testing/project.js")).javaProject(context, target),
    rewriter: async () => (await import("./rewriting/rewriter.js")).javaRewriter,
    answerPrompt: "witness/answer-compiled",
    cheats,
    declaresTests: (_, text) => declaresTests(text),
    findIntrospection,
  }),
};

function faultSupport(target: JavaTarget): FaultSupport {
  const rules = faultRules(target, { sanitizers: [] });
  return {
    rules,
    async subject(context, edits) {
      const { javaSubject } = await import("./faults/subject.js");
      return javaSubject(context, target, rules, edits);
    },
    describeInvocation: () => prompt("crash/java-invocation", { harness: target.harness ?? "" }),
    describeFaults: ({ assertions = true }) =>
      prompt("crash/java-faults", { assertions: assertions ? "" : prompt("crash/no-assertions") }),
  };
}

async function fetchJars(context: Context, target: JavaTarget): Promise<string[]> {
  const jars = [
    ...target.project.libraries.flatMap(({ coordinate, sha256 }) => (coordinate ? [{ coordinate, sha256 }] : [])),
    ...ASM,
    ...(target.harness ? [JAZZER, JAZZER_API] : []),
  ];
  await fetchArtifacts(context, jars);
  return [...new Set(jars.map(jarEntry))];
}
