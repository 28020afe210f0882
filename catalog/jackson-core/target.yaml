name: jackson-core
description: Jackson Core is a streaming parser and generator of JSON.
domain: json
language: java
source:
  debian: jackson-core_2.14.1.orig.tar.xz
  sha256: d9eb6aa1898c4d5a582c52e69da249efae25e4d2c809c57dc6b6ee01c4b0fb3b
harness: JacksonFuzzer
inputFormat: >-
  A letter, a byte of options, then JSON, 64 KiB at most in all. Each token is read and written to a generator. The letter
  chooses the parser. r: of characters. d: of a DataInput. a: non-blocking, fed three bytes at a time. f: filtered by the
  pointer /a/1. Any other: of bytes, whose encoding is detected. The options are bits. 1: all lenient syntax is allowed.
  2: the output is indented. 4: strings are read as Base64. 8: duplicate names are refused, the fast routines for doubles
  are used, and the output is ASCII. So the digit 0 sets none.
seeds: seeds
dictionary: json.dict
