name: commons-codec
description: Apache Commons Codec has encoders, digests and phonetic algorithms.
domain: encoding
language: java
source:
  debian: libcommons-codec-java_1.15.orig.tar.xz
  sha256: 857c58c23bfe6b284b174d89f323de438042ce9a005b2a81afa658962caff90f
# Its pom asks for Java 7, which javac refuses from JDK 20 on.
maven:
  args: [-Dmaven.compiler.source=1.8, -Dmaven.compiler.target=1.8]
harness: CodecFuzzer
inputFormat: >-
  One character, then data, 16 KiB at most in all. The character chooses a codec, which encodes the data and also decodes
  it. 2: binary digits. 3: Base32. 6: Base64. x: hexadecimal. u: URL. %: percent. q: quoted-printable. B and Q: the
  encoded words of mail headers. With h the data is hashed, and with any other it is UTF-8 text for the phonetic encoders.
seeds: seeds
dictionary: codec.dict
