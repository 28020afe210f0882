name: jackson-databind
description: Jackson Databind maps JSON to Java objects and back.
domain: json
language: java
source:
  debian: jackson-databind_2.14.0.orig.tar.xz
  sha256: ec086218027c3ecf235fcda042bf04d87b4178ee225f0633f062cd20e64f74a9
