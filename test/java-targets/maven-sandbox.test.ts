// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Maven's own placeholders
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadTarget } from "../../src/loading/load.js";
import { listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { asUser, dependency, JUNIT4, jarOf, mavenTarget, plugin, pom } from "./fixtures.js";

const context = testContext();

test("a pom gets no variable, file, password or property of the user's", async () => {
  const host = folder({ "secret.txt": "HIDDEN-FILE", "classes/secret.txt": "HIDDEN-FOLDER" });
  const jar = jarOf({ "Hidden.java": "class Hidden {}" });
  asUser({
    variables: { TOKEN: "HIDDEN-VARIABLE", MAVEN_OPTS: "-Dtoken=HIDDEN-OPTION -Dhttps.proxyPassword=HIDDEN-PROXY" },
    settings: `<servers><server><id>own</id><username>HIDDEN-NAME</username><password>HIDDEN-PASSWORD</password></server></servers>
      <profiles><profile><id>own</id><properties><signing>HIDDEN-PROPERTY</signing></properties></profile></profiles>
      <activeProfiles><activeProfile>own</activeProfile></activeProfiles>`,
  });
  const wanted = ["env.TOKEN", "env.MAVEN_OPTS", "token", "https.proxyPassword", "signing"];
  const resources = ["src/main/resources", host, "${user.home}/.m2", "${user.home}/..", "${maven.home}/conf"].map(
    (dir) =>
      `<resource><directory>${dir}</directory><filtering>true</filtering><includes><include>*.txt</include><include>settings.xml</include><include>jvm-options</include></includes></resource>`,
  );
  const surefire = `<configuration><additionalClasspathElements><element>${jar}</element><element>${host}/classes</element></additionalClasspathElements>
    <systemPropertyVariables><token>\${env.TOKEN}</token><login>\${settings.servers[0].password}</login></systemPropertyVariables></configuration>`;
  const dir = mavenTarget({
    "pom.xml": pom("demo", {
      dependencies: [dependency(JUNIT4)],
      build: `<resources>${resources.join("")}</resources>`,
      plugins: [plugin("maven-surefire-plugin", "3.6.0", surefire)],
    }),
    "src/main/resources/filtered.txt": `version \${project.version} ${wanted.map((name) => `\${${name}}`).join(" ")} \${settings.servers[0].username}`,
  });
  const { bundle, project } = await loadTarget(context, dir);
  expect(readFileSync(join(bundle, "resources/demo-main/filtered.txt"), "utf8")).toMatch(/^version 1 \$\{env\.TOKEN\}/);
  expect(listTree(join(bundle, "resources/demo-main")).map(({ path }) => path)).toEqual(["filtered.txt"]);
  const files = listTree(bundle).filter(({ type }) => type === "file");
  expect(files.filter(({ path }) => readFileSync(join(bundle, path)).includes("HIDDEN"))).toEqual([]);
  expect(project.libraries.map(({ coordinate }) => coordinate)).toEqual([JUNIT4, "org.hamcrest:hamcrest-core:1.3"]);
});
