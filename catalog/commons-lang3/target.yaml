name: commons-lang3
description: Apache Commons Lang has utilities for strings, numbers, dates and reflection.
domain: utilities
language: java
source:
  debian: libcommons-lang3-java_3.12.0.orig.tar.xz
  sha256: f7c22574707611b63bae19ff17f59e24cdd32e2b0e61a50ec9b1b525fbc909d1
