name: commons-collections4
description: Apache Commons Collections has maps, lists, bags and iterators beyond the JDK's.
domain: collections
language: java
source:
  debian: libcommons-collections4-java_4.4.orig.tar.xz
  sha256: 3571a826540a49ed2033db0191471223d3ebc5b63871605dafc249b367ca412b
# The release of the bundle plugin that its parent pom names fails from JDK 15 on.
maven:
  args: [-Dcommons.felix.version=5.1.9]
