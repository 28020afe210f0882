// Runs inside a build's sandbox, so nothing in this folder may import from outside it.
import { compile, type WrapperSettings } from "./wrapper.js";

const [name = "clang", ...args] = process.argv.slice(2);
process.exitCode = compile(name, args, JSON.parse(process.env.BRANCHMARK_WRAPPER ?? "") as WrapperSettings);
