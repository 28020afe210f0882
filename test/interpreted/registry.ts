// An npm registry on this machine, with packages that a test makes up.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { basename } from "node:path";
import { afterAll } from "vitest";
import { folder } from "../support/folders.js";

/** Each package exports its own name and version, and what each of its dependencies exports. */
function mainOf({ name, version, dependencies, peerDependencies }) {
  const names = Object.keys({ ...dependencies, ...peerDependencies });
  const needs = names.map((each) => `get ${JSON.stringify(each)}() { return require(${JSON.stringify(each)}); }`);
  return `module.exports = { is: "published ${name}@${version}", ${needs.join(", ")} };\n`;
}

export async function startRegistry() {
  /** By name, and then by version. The last is the latest. */
  const packages = new Map();
  const archives = new Map();
  const server = createServer(({ url }, response) => {
    const path = decodeURIComponent(url.slice(1));
    if (archives.has(path)) return response.end(archives.get(path));
    const versions = packages.get(path);
    if (!versions) return response.writeHead(404).end();
    const document = { name: path, "dist-tags": { latest: Object.keys(versions).at(-1) }, versions };
    const time = Object.fromEntries(Object.keys(versions).map((version) => [version, "2020-01-01T00:00:00.000Z"]));
    const headers = { "content-type": "application/json", "cache-control": "no-store" };
    return response.writeHead(200, headers).end(JSON.stringify({ ...document, time }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  afterAll(() => server.close());
  const address = `http://127.0.0.1:${server.address().port}`;

  return {
    address,
    publish(name, version, fields = {}, main = undefined) {
      const manifest = { name, version, ...fields };
      const dir = folder({
        "package/package.json": JSON.stringify(manifest),
        "package/index.js": main ?? mainOf(manifest),
      });
      const bytes = execFileSync("tar", ["-czC", dir, "package"]);
      const path = `${name}/-/${basename(name)}-${version}.tgz`;
      archives.set(path, bytes);
      const hash = (algorithm, encoding) => createHash(algorithm).update(bytes).digest(encoding);
      const dist = {
        tarball: `${address}/${path}`,
        shasum: hash("sha1", "hex"),
        integrity: `sha512-${hash("sha512", "base64")}`,
      };
      packages.set(name, { ...packages.get(name), [version]: { ...manifest, dist } });
    },
    withdraw(name, version) {
      delete packages.get(name)[version];
    },
  };
}
