// Tells public addresses from those of this machine and its private networks.
import { BlockList, isIP } from "node:net";
import { networkInterfaces } from "node:os";

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** Whether an address is one of these, which are addresses or ranges such as `10.0.0.0/8`. */
export function isAmong(address: string, ranges: string[]): boolean {
  const family = familyOf(address);
  const list = new BlockList();
  for (const range of ranges) {
    const [start = "", bits] = range.split("/");
    if (isIP(start) !== isIP(address)) continue;
    if (bits === undefined) list.addAddress(start, family);
    else list.addSubnet(start, Number(bits), family);
  }
  return list.check(address, family);
}

const NOT_PUBLIC = [
  ...["0.0.0.0/8", "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"],
  ...["192.0.0.0/24", "198.18.0.0/15", "224.0.0.0/3"],
  // Clouds hand out a machine's credentials at these.
  ...["169.254.0.0/16", "168.63.129.16"],
  // All of IPv6 but its global range, and the two parts of that which stand for IPv4 addresses.
  ...["::/3", "4000::/2", "8000::/1", "2001::/32", "2002::/16"],
];

/** The networks that this machine is on are private too, although their addresses may be global, as is usual in IPv6. */
export function isPublic(address: string): boolean {
  const interfaces = Object.values(networkInterfaces()).flatMap((list = []) => list);
  const own = interfaces.map((entry) => entry.cidr ?? entry.address);
  return !isAmong(address, [...NOT_PUBLIC, ...own]);
}

export const PRIVATE_HOSTS = "BRANCHMARK_PRIVATE_HOSTS";

/** Whether the user has opened this `HOST:PORT` of a private network, such as a package mirror. */
export function isOpenedByUser(place: string): boolean {
  const opened = (process.env[PRIVATE_HOSTS] ?? "").toLowerCase().split(",");
  return opened.some((entry) => entry.trim() === place);
}
