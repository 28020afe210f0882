/**
 * The licences of the catalog's programs whose files have no common text, or several. Each is found by the start of its
 * archive's hash, so an entry says nothing of another release. `files` are those that are not at the source's top.
 */
export const CATALOG_LICENSES: { program: string; sha256: string; name: string; files?: string[] }[] = [
  { program: "audiofile", sha256: "cdc60df19ab08bfe", name: "LGPL-2.1-or-later AND GPL-2.0-or-later" },
  { program: "cpython", sha256: "2411c74bda5bbcfc", name: "Python-2.0.1" },
  {
    program: "freetype",
    sha256: "7dedb6b9adf33155",
    name: "FTL OR GPL-2.0-or-later",
    files: ["docs/FTL.TXT", "docs/GPLv2.TXT"],
  },
  { program: "harfbuzz", sha256: "89266cb363e49b6a", name: "MIT-Modern-Variant" },
  { program: "jhead", sha256: "5c5258c3d7a840bf", name: "public domain", files: ["readme.txt"] },
  { program: "jq", sha256: "3ba940b97571c866", name: "MIT" },
  {
    program: "libjpeg-turbo",
    sha256: "254f3642b04e309f",
    name: "IJG AND BSD-3-Clause AND Zlib",
    files: ["README.ijg"],
  },
  { program: "libpng", sha256: "a00e9d2f2f664186", name: "libpng-2.0" },
  { program: "libsndfile", sha256: "62dc4e2bcd45f6f0", name: "LGPL-2.1-or-later" },
  { program: "libxml2", sha256: "4fe913dec8b1ab89", name: "MIT" },
  { program: "lua", sha256: "164c7849653b80ae", name: "MIT", files: ["doc/readme.html"] },
  { program: "ncurses", sha256: "6931283d9ac87c50", name: "X11-distribute-modifications-variant" },
  { program: "nm", sha256: "d78c2d2eb24a9be1", name: "GPL-3.0-or-later" },
  { program: "pcre2", sha256: "c33b418e3b936ee3", name: "BSD-3-Clause WITH PCRE2-exception" },
  { program: "php", sha256: "e02aa173c236c127", name: "PHP-3.01" },
  { program: "sqlite3", sha256: "aaa776260ab4dc97", name: "blessing" },
  { program: "stb-image", sha256: "6949c8ff9f86d982", name: "MIT OR Unlicense" },
  { program: "tiff2ps", sha256: "638f43d7dea33948", name: "libtiff" },
];
