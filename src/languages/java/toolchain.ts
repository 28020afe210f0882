import type { Context } from "../../core/context.js";
import type { Toolchain } from "../../core/language.js";
import { tryInSandbox } from "../../sandbox/try-command.js";
import { defaultJdk, jdkPackages, mavenPackages } from "./build/installed.js";
import { hostJdk, portableJdk } from "./build/jdk.js";
import { compiledExtension, hostMaven } from "./build/maven/run.js";

export const toolchain: Toolchain = {
  flags: { java: "also check the JDK and Maven", gradle: "also check the JDK, Maven and Gradle" },
  packages: async (_, manifests) => [
    ...(await jdkPackages()),
    ...(await mavenPackages()),
    ...manifests.flatMap((manifest) => manifest.packages),
  ],
  checks: { jdk: checkJdk, maven: checkMaven },
  checksByFlag: { gradle: async (context) => (await import("./build/gradle/check.js")).checkGradle(context) },
  versions: async () => ({ jdk: String((await defaultJdk()).feature) }),
};

async function checkJdk(context: Context): Promise<string> {
  const installed = await hostJdk(context);
  const { home } = await portableJdk(context, installed);
  const script = "echo 'class C { public static void main(String[] a) {} }' > C.java && javac C.java && java C";
  const command = {
    argv: ["sh", "-c", script],
    root: "agent" as const,
    mounts: [{ host: home, path: "/jdk" }],
    env: { PATH: "/jdk/bin:/usr/bin", LD_LIBRARY_PATH: "/jdk/native", JAVA_TOOL_OPTIONS: "-Xmx256m -XX:+UseSerialGC" },
  };
  await tryInSandbox(context, command, `The JDK in ${installed.home} does not run in the sandbox`);
  return `JDK ${installed.feature}, from ${installed.home}`;
}

async function checkMaven(context: Context): Promise<string> {
  const jdk = await hostJdk(context);
  await compiledExtension(context, jdk);
  const maven = await hostMaven(context, jdk);
  return `Maven ${maven.version}`;
}
