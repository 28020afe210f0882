name: commons-io
description: Apache Commons IO has utilities for files and streams.
domain: io
language: java
source:
  debian: commons-io_2.11.0.orig.tar.gz
  sha256: 5a55361cf2b97228f94b3c65e3a4af784581debe322be551c44b2776db1c6483
