import { listIfPresent } from "../support/files.js";
import { packageFile } from "../support/package-files.js";

export const catalogNames = (): Promise<string[]> => listIfPresent(packageFile("catalog"));

export const catalogFolder = (name: string): string => packageFile("catalog", name);
