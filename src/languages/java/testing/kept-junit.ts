// Which of a project's JUnit jars can stay loaded between runs, and a test that exercises them.
import { join, posix } from "node:path";
import { z } from "zod";
import type { JarReader } from "../build/jars.js";
import { type JavaLayout, librariesIn, type TestSettings } from "../build/layout.js";

const PLATFORM = /^org\/(junit\/(platform|jupiter)|opentest4j|apiguardian)\//;
const NEEDS_JUNIT_4 = /^org\/junit\/(vintage|jupiter\/migrationsupport|platform\/runner)\//;

/** The part of JUnit that stays loaded between a set's runs. It is empty where JUnit must be loaded with the project. */
export const KeptJunit = z.object({
  jars: z.array(z.object({ library: z.string(), sha256: z.string() })),
  packages: z.array(z.string()),
});
export type KeptJunit = z.infer<typeof KeptJunit>;

/** `ownClasses` are the project's. */
export function keptJunit(layout: JavaLayout, tests: TestSettings, ownClasses: string[], read: JarReader): KeptJunit {
  const all = librariesIn(tests.classpath).map((library) => {
    const { sha256, classes } = read(join(layout.libraries, library));
    return { library, sha256, classes: [...classes].filter((name) => !name.startsWith("META-INF/")) };
  });
  const jars = all.filter(({ classes }) => classes.some((name) => PLATFORM.test(name)));
  const classes = jars.flatMap((jar) => jar.classes);
  const isMixed = classes.some((name) => !PLATFORM.test(name)) || ownClasses.some((name) => PLATFORM.test(name));
  const needsJunit4 = all.some((jar) => jar.classes.some((name) => NEEDS_JUNIT_4.test(name)));
  if (isMixed || needsJunit4) return { jars: [], packages: [] };
  return {
    jars: jars.map(({ library, sha256 }) => ({ library, sha256 })),
    packages: [...new Set(classes.map((name) => posix.dirname(name).replaceAll("/", ".")))],
  };
}

export const SAMPLE_CLASS = "branchmark.drivers.Sample";
const SAMPLE_STYLES = [
  { test: "org.junit.jupiter.api.Test", assertions: "org.junit.jupiter.api.Assertions" },
  { test: "org.junit.Test", assertions: "org.junit.Assert" },
];

/** The source of the test whose run shows which classes to archive. `available` has the classes of the libraries. */
export function sampleTest(available: Set<string>): string | undefined {
  const style = SAMPLE_STYLES.find(({ test }) => available.has(test.replaceAll(".", "/")));
  if (!style) return undefined;
  return `package branchmark.drivers;
    import static ${style.assertions}.*;
    public class Sample {
      @${style.test} public void passes() { assertTrue("a b".matches("\\\\w" + String.format("%2s", 'b'))); }
      @${style.test} public void fails() { Runnable check = () -> assertEquals(1, hashCode() * 2); check.run(); }
    }`;
}
