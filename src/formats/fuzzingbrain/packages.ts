import type { Script } from "./script.js";

const AUTOTOOLS = ["autoconf", "automake", "libtool", "pkg-config"];

/** What a script's words show that it needs from Debian. */
const NEEDS: [RegExp, string[]][] = [
  [/\bcmake\b/, ["cmake", "pkg-config"]],
  [/\bmeson\b/, ["meson", "pkg-config"]],
  [/\bninja\b/, ["ninja-build"]],
  [/\bautoreconf\b|\bautogen\.sh\b/, AUTOTOOLS],
  [/\/configure\b/, ["pkg-config"]],
  [/\bpatchelf\b/, ["patchelf"]],
  [/\bpython3\b/, ["python3"]],
  [/\boss-fuzz-build\.sh\b/, [...AUTOTOOLS, "zip", "zlib1g-dev", "liblzma-dev"]],
  [/ -lz\b/, ["zlib1g-dev"]],
  [/ -llzma\b/, ["liblzma-dev"]],
  [/ -llz4\b/, ["liblz4-dev"]],
  [/ -lbrotli/, ["libbrotli-dev"]],
  [/ -lwoff2/, ["libwoff-dev"]],
  [/ -l(ssl|crypto)\b/, ["libssl-dev"]],
  [/ -ljansson\b/, ["libjansson-dev"]],
  [/ -lavahi/, ["libavahi-client-dev"]],
  [/ -licu/, ["libicu-dev"]],
  [/ -lxml2\b/, ["libxml2-dev"]],
  [/ -lcap\b/, ["libcap-dev"]],
  // These projects' own builds call tools that the script does not name.
  [/\/src\/(aom|libvpx)\b/, ["nasm", "perl"]],
  [/\/src\/hunspell\b/, ["autopoint"]],
  [/\/src\/ndpi\b/, ["libpcap-dev"]],
  [/\/src\/(icu|open62541)\b/, ["python3"]],
  [/\/src\/ots\b/, ["libgtest-dev"]],
  [/\/src\/systemd\b/, ["gperf", "python3-jinja2", "libcap-dev", "libmount-dev", "libssl-dev"]],
];

export const packagesOf = ({ code }: Script): string[] =>
  NEEDS.flatMap(([words, packages]) => (words.test(code) ? packages : []));
