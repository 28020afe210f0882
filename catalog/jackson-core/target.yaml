name: jackson-core
description: Jackson Core is a streaming parser and generator of JSON.
domain: json
language: java
source:
  debian: jackson-core_2.14.1.orig.tar.xz
  sha256: d9eb6aa1898c4d5a582c52e69da249efae25e4d2c809c57dc6b6ee01c4b0fb3b
