name: jsoup
description: jsoup parses, queries and cleans HTML.
domain: html
language: java
source:
  debian: jsoup_1.15.3.orig.tar.xz
  sha256: 052511f0be47511f9b2a17d44fc1eccc4b5373e77cc5a3221e34b6af437e1e2e
harness: JsoupFuzzer
inputFormat: >-
  One letter, then UTF-8 text, 64 KiB at most in all. The letter says what is done with the text. x: it is parsed as XML.
  b: it is parsed as bytes of HTML whose charset is detected. c: it is cleaned against a safelist. f: its first line names
  an element, and the rest is parsed as that element's content. s: its first line is a CSS selector, which is run on the
  rest. Any other: it is parsed as HTML. With x, b, f and HTML, the document is then printed, copied and read.
seeds: seeds
dictionary: html.dict
