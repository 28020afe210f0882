import { createServer } from "node:http";
import { onTestFinished, vi } from "vitest";
import { folder } from "../support/folders.js";

/** Until the test ends, the user's Gradle folder has these files, and the user has these variables. */
export function asGradleUser(files = {}, variables = {}) {
  const GRADLE_USER_HOME = folder(files);
  for (const [name, value] of Object.entries({ GRADLE_USER_HOME, ...variables })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  return GRADLE_USER_HOME;
}

/** Serves files by their paths until the test ends. With a `login`, it serves only those who give it. */
export async function serve(files, login = undefined) {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push(url);
    if (login && headers.authorization !== `Basic ${btoa(login)}`)
      return response.writeHead(401, { "www-authenticate": 'Basic realm="files"' }).end();
    const file = files[url];
    return response.writeHead(file === undefined ? 404 : 200).end(file);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, requests };
}
