name: jfreechart
description: JFreeChart draws charts, and holds the series and datasets that they show.
domain: charts
language: java
source:
  debian: libjfreechart-java_1.0.19.orig.tar.xz
  sha256: f8e1c12062249859f10d39962cc4e499f0f1a30ea57bd4dd6d4b82edaaf678f9
jvmOptions: [-Djava.awt.headless=true]
# The pom asks for Java 6, which javac no longer compiles.
maven: { args: [-Dproject.source.level=8, -Dproject.target.level=8] }
