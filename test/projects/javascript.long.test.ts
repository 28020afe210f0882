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
  {
    name: "express",
    source: {
      debian: "node-express_4.18.2+~4.17.14.orig.tar.gz",
      sha256: "a9ace1a92a2b0a7e3fcd7a7612553d6208a464561c15ad38f349fc3ab0d7cda0",
    },
    passing: 1260,
  },
]);
