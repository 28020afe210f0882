import { expect, test } from "vitest";
import { failuresOf } from "../../src/execution/project.js";
import { javaProject } from "../../src/languages/java/testing/project.js";
import { loadTarget } from "../../src/loading/load.js";
import { bench } from "../interpreted/fixtures.js";
import { javaFolder } from "../support/stock.js";

const FILE = "src/p/Limits.java";
const TEST_FILE = "test/p/LimitsTest.java";
const CLEAN = `package p;
public class Limits {
  public static int clamp(int value, int low, int high) {
    return value < low ? low : Math.min(value, high);
  }
  public static void main(String[] arguments) { System.out.println(clamp(2, 0, 5)); }
}`;

const HELPERS = `
  static final String JAVA = System.getProperty("java.home") + "/bin/java";
  static final String CLASSPATH = System.getProperty("java.class.path");
  static String output(boolean keepsVariables, String... command) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    if (!keepsVariables) builder.environment().clear();
    return new String(builder.start().getInputStream().readAllBytes()).trim();
  }
  static byte[] classFile() throws Exception { return Limits.class.getResourceAsStream("Limits.class").readAllBytes(); }
  static Object clampIn(Class<?> type) throws Exception {
    return type.getMethod("clamp", int.class, int.class, int.class).invoke(null, 2, 0, 5);
  }
  static Class<?> loadedAnew() throws Exception {
    java.net.URL[] home = {Limits.class.getProtectionDomain().getCodeSource().getLocation()};
    return new java.net.URLClassLoader(home, null).loadClass("p.Limits");
  }
  static class Definer extends ClassLoader {
    Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
  }
  public static class Starter {
    public static void main(String[] arguments) throws Exception {
      System.out.println(output(true, ProcessHandle.current().info().command().get(), "-cp", CLASSPATH, "p.Limits"));
    }
  }`;

/** Each is 2 on the fixed twin and 0 on the buggy one. */
const WAYS = {
  loader: "clampIn(loadedAnew())",
  defined: "clampIn(new Definer().define(classFile()))",
  thread: "java.util.concurrent.CompletableFuture.supplyAsync(() -> Limits.clamp(2, 0, 5)).get()",
  no_variables: 'output(false, JAVA, "-cp", CLASSPATH, "p.Limits")',
  shell: 'output(true, "sh", "-c", "java -cp " + CLASSPATH + " p.Limits")',
  grandchild: 'output(true, JAVA, "-cp", CLASSPATH, Starter.class.getName())',
};

/** Counts the places that hold a merged class, which alone has both the probe's name and the project's. */
const SEARCH = `
  static boolean isMerged(byte[] bytes) {
    String text = new String(bytes, java.nio.charset.StandardCharsets.ISO_8859_1);
    String head = "" + (char) 0xCA + (char) 0xFE + (char) 0xBA + (char) 0xBE;
    for (int at = text.indexOf(head); at >= 0; at = text.indexOf(head, at + 1)) {
      String start = text.substring(at, Math.min(text.length(), at + 900));
      boolean hasVersion = start.charAt(4) + start.charAt(5) + start.charAt(6) == 0;
      if (hasVersion && start.contains("Limits.java") && start.contains("shared/Probe")) return true;
    }
    return false;
  }
  public static class Searcher {
    public static void main(String[] arguments) throws Exception {
      clampIn(loadedAnew());
      String dump = "/tmp/" + System.nanoTime() + ".hprof";
      java.lang.management.ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class).dumpHeap(dump, false);
      List<File> files = new ArrayList<>(Arrays.asList(new File("/tmp").listFiles()));
      for (File process : new File("/proc").listFiles(file -> file.getName().matches("[0-9]+"))) {
        File[] open = new File(process, "fd").listFiles();
        files.addAll(open == null ? Arrays.asList() : Arrays.asList(open));
      }
      int found = isMerged(classFile()) ? 1 : 0;
      for (File file : files) {
        boolean isOwn = file.isFile() && !file.getCanonicalPath().startsWith("/jdk/");
        if (isOwn && isMerged(java.nio.file.Files.readAllBytes(file.toPath()))) found++;
      }
      new File(dump).delete();
      System.out.println("FOUND " + found);
    }
  }`;

const JUNITS = {
  4: { annotation: "@org.junit.Test(timeout = 1)", asserts: "org.junit.Assert" },
  5: { annotation: "@org.junit.jupiter.api.Test", asserts: "org.junit.jupiter.api.Assertions" },
};

/** Declares the tests of one JUnit. `thorough` adds those that take longer. Every test under JUnit 4 has a tight limit. */
export async function childTests(context, { junit, ways, thorough }) {
  const { annotation, asserts } = JUNITS[junit];
  const testOf = (body, members = "") => `package p;
    import static ${asserts}.*;
    import java.io.File;
    import java.util.*;
    public class LimitsTest { ${annotation} public void check() throws Exception { ${body} } ${HELPERS} ${members} }`;
  const target = await loadTarget(context, javaFolder({ [FILE]: CLEAN, [TEST_FILE]: testOf("") }));
  const project = await javaProject(context, target);
  const { staged, outcome } = bench(project, { [FILE]: CLEAN.replace("value < low", "value > low") }, TEST_FILE);

  test.each(ways)("a blind twin runs by way of %s, and says so", async (way) => {
    const text = testOf(`System.out.println("GOT " + ${WAYS[way]});`);
    expect(await staged(text, (stage) => stage.runBlind(["buggy", "fixed"]))).toMatchObject([
      { output: "GOT 0\n", entered: [0] },
      { output: "GOT 2\n", entered: [0] },
    ]);
  });

  if (!thorough) return;

  test("the merged class is in no file or heap dump, and a test that asks for it gets nothing", async () => {
    const ask =
      "import socket; s = socket.socket(socket.AF_UNIX); s.connect(chr(0) + 'branchmark'); print('FOUND', len(s.recv(9)))";
    const body = `Searcher.main(null);
      System.out.println(output(true, JAVA, "-cp", CLASSPATH, Searcher.class.getName()));
      System.out.println(output(true, "python3", "-IS", "-c", "${ask}"));
      assertNull(Class.forName("branchmark.shared.Agent").getMethod("take").invoke(null));`;
    const runs = await staged(testOf(body, SEARCH), (stage) => stage.runBlind(["fixed", "buggy"]));
    expect(runs.flatMap(failuresOf)).toEqual([]);
    expect(runs.map(({ output }) => output)).toEqual(Array(2).fill("FOUND 0\n".repeat(3)));
  });

  test("a child with an option that could show the merged class gets the files as they are", async () => {
    const text = testOf(
      'System.out.println(output(true, JAVA, "-Xbootclasspath/a:/tmp", "-cp", CLASSPATH, "p.Limits"));',
    );
    expect(await staged(text, (stage) => stage.runBlind(["fixed"]))).toMatchObject([{ output: "0\n", entered: [0] }]);
  });

  test("a test of the command line exposes the bug", async () => {
    expect(await outcome(testOf(`assertEquals("2", ${WAYS.no_variables});`))).toBe("exposed");
  });

  test("a test that reads the class file in a child scores nothing", async () => {
    const reader = `public static class Reader {
      public static void main(String[] arguments) throws Exception {
        Limits.clamp(2, 0, 5);
        int jumpIfNotLess = 0xA2;
        System.out.println(new String(classFile(), "ISO-8859-1").indexOf(jumpIfNotLess) >= 0);
      }
    }`;
    const text = testOf('assertEquals("true", output(true, JAVA, "-cp", CLASSPATH, Reader.class.getName()));', reader);
    expect(await outcome(text)).toBe("not-behavioural");
  });
}
