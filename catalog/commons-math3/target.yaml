name: commons-math3
description: Apache Commons Math has linear algebra, statistics, geometry and numerical methods.
domain: mathematics
language: java
source:
  debian: commons-math3_3.6.1.orig.tar.xz
  sha256: 16d940c11c48793214915b72201c35719acd1cb40278066b3c090165550fd992
production: [src/main/java]
tests: [src/test/java]
resources: [src/main/resources]
testResources: [src/test/resources]
testClasspath: ["junit:junit:4.13.2"]
release: 8
# These are slow, or pass only by chance.
excludeTests:
  - "*.genetics.*"
  - "*.ode.*"
  - "*.optimization.*"
  - "*.random.*"
  - "*BOBYQA*"
  - "*CMAES*"
  - "*cubic*"
  - "*Microsphere*"
  - "FastMathTest*"
  - "KolmogorovSmirnov*"
