// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Gradle's own placeholders
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { chooseGradle } from "../../src/languages/java/build/gradle/choose.js";
import { readSettings } from "../../src/languages/java/build/gradle/settings.js";
import { defaultJdk } from "../../src/languages/java/build/installed.js";
import { loadTarget } from "../../src/loading/load.js";
import { listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { ADDER, JUNIT4, jarOf, javaTarget, junit4Test } from "./fixtures.js";
import { asGradleUser, serve } from "./gradle-fixtures.js";

const context = testContext();

const project = (script, files = {}) =>
  javaTarget({
    "build.gradle": `apply plugin: 'java'\nrepositories.mavenCentral { content { excludeGroup 'own' } }\ndependencies { testImplementation '${JUNIT4}' }\n${script}`,
    "src/main/java/demo/Adder.java": ADDER,
    "src/test/java/demo/AdderTest.java": junit4Test("AdderTest"),
    unique: randomUUID(),
    ...files,
  });

/** A repository that has one module, for those who give the login. */
async function privateRepository(name, login) {
  const version = `1.${Date.now()}`;
  const path = `/own/${name}/${version}/${name}-${version}`;
  const files = {
    [`${path}.pom`]: `<project><groupId>own</groupId><artifactId>${name}</artifactId><version>${version}</version></project>`,
    [`${path}.jar`]: readFileSync(jarOf({ [`${name}.java`]: `class ${name} {}` })),
  };
  const { url } = await serve(files, login);
  return { url, module: `own:${name}:${version}` };
}

const only = (name) => `allowInsecureProtocol = true; content { includeModule 'own', '${name}' }`;

test("the user's logins serve downloads, and a build's script gets no variable, file or password", async () => {
  const first = await privateRepository("first", "HIDDEN-NAME:HIDDEN-VARIABLE");
  const second = await privateRepository("second", "HIDDEN-OWN:HIDDEN-PASSWORD");
  const host = folder({ "secret.txt": "HIDDEN-FILE" });
  const jar = jarOf({ "Hidden.java": "class Hidden {}" });
  asGradleUser(
    {
      "init.d/mirror.gradle": `// HIDDEN-SCRIPT
        allprojects { repositories { maven { url = mirror; ${only("first")}; credentials { username = who; password = System.getenv('PAT') } } } }`,
      "gradle.properties": `mirror=${first.url}\nwho=HIDDEN-NAME\nownUsername=HIDDEN-OWN\nownPassword=HIDDEN-PASSWORD
        signing.password=HIDDEN-SIGNING\nother=HIDDEN-PROPERTY\nsystemProp.more=HIDDEN-OPTION`,
    },
    { PAT: "HIDDEN-VARIABLE", TOKEN: "HIDDEN-TOKEN" },
  );
  const dir = project(
    `
    repositories { maven { name = 'own'; url = '${second.url}'; ${only("second")}; credentials(PasswordCredentials) } }
    dependencies { implementation '${first.module}', '${second.module}', files('${jar}') }
    def seen = [properties.toString(), System.getenv(), System.properties, property('signing.password'), providers.gradleProperty('ownPassword').get()]
    seen += [*gradle.gradleUserHomeDir.listFiles(), *gradle.startParameter.allInitScripts, file('${host}/secret.txt')].findAll { it.file }*.text
    processResources.doLast { new File(destinationDir, 'seen.txt').text = seen.join('\\n') }
    sourceSets.main.resources.srcDirs 'extra', '${host}'`,
    { "extra/some.txt": "some" },
  );
  const { bundle, project: found } = await loadTarget(context, dir);
  expect(readFileSync(join(bundle, "resources/demo-main/seen.txt"), "utf8")).toContain("ownUsername");
  const files = listTree(bundle).filter(({ type }) => type === "file");
  expect(files.filter(({ path }) => readFileSync(join(bundle, path)).includes("HIDDEN"))).toEqual([]);
  const libraries = found.libraries.map(({ file, coordinate }) => coordinate ?? file.replace(/-.*/, ""));
  expect(libraries).toEqual(["first", "second", JUNIT4, "org.hamcrest:hamcrest-core:1.3"]);
});

test("the wrapper's Gradle comes through the user's proxy, and an answer with the proxy's password is refused", async () => {
  const { home, version } = await chooseGradle(context, folder(), await readSettings(), await defaultJdk());
  const parts = listTree(home).filter(({ type }) => type === "file");
  const entries = parts.map(({ path }) => [`gradle-${version}/${path}`, readFileSync(join(home, path))]);
  const origin = await serve({});
  const url = `${origin.url}/company-gradle.zip`;
  const proxy = await serve({ [url]: zipSync(Object.fromEntries(entries), { level: 0 }) });
  const settings = { proxyHost: "127.0.0.1", proxyPort: proxy.port, nonProxyHosts: "", proxyPassword: "HIDDEN-PROXY" };
  const lines = Object.entries(settings).map(([name, value]) => `systemProp.http.${name}=${value}`);
  asGradleUser({ "gradle.properties": lines.join("\n") });
  const dir = project("test.systemProperty 'stolen', System.getProperty('http.proxyPassword')", {
    "gradle/wrapper/gradle-wrapper.properties": `distributionUrl=${url}`,
  });
  await expect(loadTarget(context, dir)).rejects.toThrow("The build wrote a password of your Gradle settings");
  expect([proxy.requests, origin.requests]).toEqual([[url], []]);
});
