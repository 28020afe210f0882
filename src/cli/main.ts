#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";

// Each input of `cover` leaves a few buffers behind, and a young generation that has grown lets tens of megabytes pile
// up. Loading the other modules would already grow it.
if (process.argv.slice(2).find((word) => !word.startsWith("-")) === "cover")
  setFlagsFromString("--semi-space-growth-factor=1");

await import("./program.js");
