// Every request here is for a server that the test itself starts.
import { once } from "node:events";
import { syncBuiltinESMExports } from "node:module";
import { connect } from "node:net";
import os from "node:os";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { isDeclared } from "../../src/kinds/harbor/network/policy.js";
import { NetworkProxy } from "../../src/kinds/harbor/network/proxy.js";
import { isPublic } from "../../src/support/addresses.js";
import { ownServer } from "./servers.js";

async function proxyFor(network) {
  const proxy = new NetworkProxy(network);
  await once(proxy.server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close());
  const send = (request) => {
    const socket = connect(proxy.server.address().port, "127.0.0.1");
    socket.write(request);
    return text(socket);
  };
  const get = (url) => `GET ${url} HTTP/1.1\r\nHost: other\r\nConnection: close\r\n\r\n`;
  return {
    failures: proxy.failures,
    get: (url) => send(get(url)),
    tunnel: (place) => send(`CONNECT ${place} HTTP/1.1\r\n\r\n${get("/inside")}`),
  };
}

test("plain requests and tunnels reach a host that the user has opened", async () => {
  const { place, requests } = await ownServer("a tool", { isOpened: true });
  const proxy = await proxyFor({ mode: "public" });
  expect(await proxy.get(`http://${place}/tool?v=1`)).toMatch(/^HTTP\/1.1 200 .*a tool/s);
  expect(await proxy.tunnel(place)).toMatch(/^HTTP\/1.1 200 Connected.*a tool/s);
  expect([requests, proxy.failures.size]).toEqual([[`${place}/tool?v=1`, "other/inside"], 0]);
});

test("no task reaches this machine, however it is named or declared", async () => {
  const { port, requests } = await ownServer("a secret");
  for (const network of [{ mode: "public" }, { mode: "allowlist", hosts: ["localhost", "127.0.0.0/8"] }]) {
    const proxy = await proxyFor(network);
    for (const host of ["localhost", "127.0.0.1", "2130706433", "[::ffff:127.0.0.1]"]) {
      expect(await proxy.get(`http://${host}:${port}/`)).toMatch(/^HTTP\/1.1 (502|403)/);
      expect(await proxy.tunnel(`${host}:${port}`)).toMatch(/^HTTP\/1.1 (502|403)/);
    }
    expect([...proxy.failures][0]).toContain("not in BRANCHMARK_PRIVATE_HOSTS");
  }
  expect(requests).toEqual([]);
});

test("a host that the task does not list is refused, which is no failure of the network", async () => {
  const { place, requests } = await ownServer("a tool", { isOpened: true });
  const proxy = await proxyFor({ mode: "allowlist", hosts: ["example.org"] });
  expect(await proxy.get(`http://${place}/`)).toMatch(/^HTTP\/1.1 403.*does not allow localhost/s);
  expect(await proxy.get("/no-address")).toMatch(/^HTTP\/1.1 403/);
  expect([requests, proxy.failures.size]).toEqual([[], 0]);
});

test("names and addresses are told apart without any request", () => {
  const hosts = ["example.org", "a.example.org", "badexample.org", "example.com", "192.0.2.9", "192.0.3.9"];
  const network = { mode: "allowlist", hosts: ["*.example.org", "example.com", "192.0.2.0/24"] };
  expect(hosts.filter((host) => isDeclared(network, host))).toEqual(["a.example.org", "example.com", "192.0.2.9"]);
  const addresses = ["203.0.113.7", "2001:db8::1", "10.1.2.3", "172.17.0.1", "169.254.1.1", "::1", "fd00::1", "::"];
  expect(addresses.filter(isPublic)).toEqual(["203.0.113.7", "2001:db8::1"]);
});

test("a neighbour on this machine's network is private, though its address is global", () => {
  expect(isPublic("2001:db8:5::99")).toBe(true);
  const interfaces = { eth0: [{ address: "2001:db8:5::1", cidr: "2001:db8:5::1/64" }] };
  const spy = vi.spyOn(os, "networkInterfaces").mockReturnValue(interfaces);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  expect(isPublic("2001:db8:5::99")).toBe(false);
});
