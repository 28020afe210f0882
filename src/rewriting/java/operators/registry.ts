import type { Operator } from "../../contract.js";
import { helperCall } from "./helper-call.js";

export const OPERATORS: Operator[] = [helperCall];
