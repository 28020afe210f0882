import { testProjects } from "./support.js";

testProjects([
  {
    name: "picomatch",
    source: {
      debian: "node-anymatch_3.1.3+~cs4.6.1.orig-picomatch.tar.gz",
      sha256: "ec1c00df527993fd98504f079036587574a3f5e3c3cef2edaa97beb9484fc94f",
    },
    passing: 1960,
  },
]);
