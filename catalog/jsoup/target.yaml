name: jsoup
description: jsoup parses, queries and cleans HTML.
domain: html
language: java
source:
  debian: jsoup_1.15.3.orig.tar.xz
  sha256: 052511f0be47511f9b2a17d44fc1eccc4b5373e77cc5a3221e34b6af437e1e2e
