import type { BugType } from "../../contract.js";
import { guardInversion } from "./guard-inversion.js";

export const BUG_TYPES: BugType[] = [guardInversion];
