// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Maven's own placeholders
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { resolveJars } from "../../src/languages/java/build/maven/resolve.js";
import { loadTarget } from "../../src/loading/load.js";
import { digestTree, listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { asUser, dependency, JUNIT4, jarOf, mavenTarget, plugin, pom } from "./fixtures.js";

const context = testContext();
const JAR = readFileSync(jarOf({ "Own.java": "public class Own {}" }));

/** A library that no cache has seen. */
function newLibrary() {
  const name = `own-${randomUUID()}`;
  const stem = `demo/${name}/1/${name}-1`;
  return {
    coordinate: `demo:${name}:1`,
    jar: `${stem}.jar`,
    files: { [`${stem}.jar`]: JAR, [`${stem}.pom`]: pom(name) },
  };
}

/** As a local repository or a mirror, in a folder that the sandbox's user can enter. */
const repositoryWith = (files) =>
  join(folder(Object.fromEntries(Object.entries(files).map(([path, bytes]) => [`all/${path}`, bytes]))), "all");

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

const basic = (login) => `Basic ${btoa(login)}`;
const mirror = (url, of = "*") =>
  `<mirrors><mirror><id>own</id><mirrorOf>${of}</mirrorOf><url>${url}</url></mirror></mirrors>`;
const fetched = async ({ coordinate }) => readFileSync((await resolveJars(context, [coordinate]))[0].path);

test("the user's mirror, encrypted login, proxy and certificate all serve a download", async () => {
  const library = newLibrary();
  const cwd = folder();
  const quietly = (program, line) => execFileSync(program, line.split(" "), { cwd, stdio: "pipe" }).toString().trim();
  quietly("openssl", "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost");
  quietly("keytool", "-importcert -noprompt -file cert -keystore store -storepass store-word");
  const master = quietly("mvn", "--quiet --batch-mode --encrypt-master-password master-word");
  const security = `<settingsSecurity><master>${/\{.*\}/.exec(master)[0]}</master></settingsSecurity>`;
  writeFileSync(join(cwd, "security"), security);
  const encrypted = quietly("mvn", "--quiet --batch-mode -Dsettings.security=security --encrypt-password mirror-word");

  const keys = { key: readFileSync(join(cwd, "key")), cert: readFileSync(join(cwd, "cert")) };
  const mirrorPort = await listening(
    createSecureServer(keys, ({ url, headers }, response) => {
      if (headers.authorization !== basic("me:mirror-word"))
        return response.writeHead(401, { "www-authenticate": 'Basic realm="own"' }).end();
      return response.writeHead(library.files[url.slice(1)] ? 200 : 404).end(library.files[url.slice(1)]);
    }),
  );
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url, headers }, client) => {
    client.on("error", () => {});
    if (headers["proxy-authorization"] !== basic("me:a&b<c"))
      return client.end('HTTP/1.1 407 Login\r\nProxy-Authenticate: Basic realm="own"\r\nConnection: close\r\n\r\n');
    tunnels.push(url);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    return client.pipe(connect(mirrorPort, "127.0.0.1").on("error", () => {})).pipe(client);
  });
  asUser({
    variables: { PROXY_WORD: "a&b<c" },
    files: {
      ".mavenrc": `export JAVA_TOOL_OPTIONS='"-Djavax.net.ssl.trustStore=${cwd}/store" -Djavax.net.ssl.trustStorePassword=store-word'`,
      ".m2/settings-security.xml": security,
    },
    settings: `${mirror(`https://localhost:${mirrorPort}`)}
      <servers><server><id>own</id><username>me</username><password>${/\{.*\}/.exec(encrypted)[0]}</password></server></servers>
      <proxies><proxy><protocol>https</protocol><host>127.0.0.1</host><port>${await listening(proxy)}</port>
        <username>me</username><password>\${env.PROXY_WORD}</password></proxy></proxies>`,
  });
  expect(await fetched(library)).toEqual(JAR);
  expect(tunnels).toContain(`localhost:${mirrorPort}`);
});

test("a mirror that is a folder serves too, from settings that MAVEN_ARGS names", async () => {
  const library = newLibrary();
  const file = join(folder(), "settings.xml");
  writeFileSync(file, `<settings>${mirror(pathToFileURL(repositoryWith(library.files)))}</settings>`);
  asUser({ variables: { MAVEN_ARGS: `-s "${file}"` } });
  expect(await fetched(library)).toEqual(JAR);
});

test("a library that the user installed is found offline, and again after it has changed", async () => {
  const library = newLibrary();
  const repository = repositoryWith(library.files);
  asUser({ settings: `<offline>true</offline><localRepository>${repository}</localRepository>` });
  expect(await fetched(library)).toEqual(JAR);
  writeFileSync(join(repository, library.jar), "changed");
  expect(String(await fetched(library))).toBe("changed");
});

const withAnt = (phase, tasks) =>
  pom("demo", {
    dependencies: [dependency(JUNIT4)],
    plugins: [
      plugin(
        "maven-antrun-plugin",
        "3.1.0",
        `<executions><execution><phase>${phase}</phase><goals><goal>run</goal></goals><configuration><target>${tasks}</target></configuration></execution></executions>`,
      ),
    ],
  });
const shell = (script) => `<exec executable="sh"><arg value="-c"/><arg value="${script}"/></exec>`;

test("a build changes no file of the user's, and a link that it leaves leads to none", async () => {
  const host = folder({ "secret.txt": "HIDDEN" });
  const repository = repositoryWith(newLibrary().files);
  const before = digestTree(repository);
  asUser({ settings: `<localRepository>${repository}</localRepository>` });
  const writes = [host, repository, "/maven/user-repository"].map((dir) => `touch '${dir}/written'`);
  const link = `rm -r target/classes; ln -s '${host}' target/classes; echo ran > target/test-classes/mark`;
  const dir = mavenTarget({ "pom.xml": withAnt("test", shell([...writes, link].join("; "))) });
  const { bundle } = await loadTarget(context, dir);
  expect(listTree(join(bundle, "resources")).map(({ path }) => path)).toEqual(["demo-test", "demo-test/mark"]);
  expect([existsSync(join(host, "written")), digestTree(repository)]).toEqual([false, before]);
});

test("a build that writes outside the source is refused", async () => {
  const dir = mavenTarget({
    "pom.xml": pom("demo", { dependencies: [dependency(JUNIT4)], build: "<directory>/tmp/out</directory>" }),
  });
  await expect(loadTarget(context, dir)).rejects.toThrow("The build uses /tmp/out, which is outside the source.");
});

test("a build that copies a password out of a mirror's address is refused", async () => {
  asUser({ settings: mirror("https://me:address-word@localhost/", "unused") });
  const copying =
    "<configuration><systemPropertyVariables><a>${settings.mirrors[0].url}</a></systemPropertyVariables></configuration>";
  const plugins = [plugin("maven-surefire-plugin", "2.22.2", copying)];
  const dir = mavenTarget({ "pom.xml": pom("demo", { dependencies: [dependency(JUNIT4)], plugins }) });
  const { message } = await loadTarget(context, dir).catch((error) => error);
  expect(message).toMatch(/wrote a password of your Maven settings into answer\.json/);
  expect(message).not.toContain("address-word");
});
