import { readFileSync } from "node:fs";
import { notAPin } from "../interpreted/package-manager.js";

const PIP_PIN = /^\w[\w.-]*==[\w.!+-]+ --hash=\w+:[0-9a-f]+$/;

/** Refuses pins that would have pip read anything but the index. */
export function checkPipPins(file: string): void {
  const lines = readFileSync(file, "utf8").split("\n");
  const invalid = lines.find((line) => line !== "" && !PIP_PIN.test(line));
  if (invalid !== undefined) throw notAPin(JSON.stringify(invalid));
}
