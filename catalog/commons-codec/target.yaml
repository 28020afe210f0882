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
