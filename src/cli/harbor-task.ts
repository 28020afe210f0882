#!/usr/bin/env node
// `harbor-task serve|collect|verify`, in the containers of an exported task. Each task carries its own copy.
import { constants } from "node:os";
import { createContext } from "../context.js";
import { collect, serve, verify } from "../formats/harbor/inside.js";
import { choose, messageOf } from "../support/errors.js";
import { printable } from "../support/text.js";

const EXIT_ON_SIGTERM = 128 + constants.signals.SIGTERM;

const context = createContext();
const STEPS = [
  { name: "serve", run: () => serve(context) },
  { name: "collect", run: collect },
  { name: "verify", run: async () => console.log(printable((await verify(context)).outcome)) },
];
// The first process of a container gets no signal that it has not asked for.
process.on("SIGTERM", () => process.exit(EXIT_ON_SIGTERM));
try {
  await choose("step", process.argv[2] ?? "", STEPS).run();
  await context.close();
} catch (error) {
  console.error(printable(`branchmark: ${messageOf(error)}`));
  process.exit(1);
}
