import { runExport } from "./archive/export.js";
import { runImport } from "./archive/import.js";
import { atifExport } from "./atif/export.js";
import { datasetExport } from "./dataset/export.js";
import { disBenchExport } from "./dis-bench/export.js";
import { disBenchImport } from "./dis-bench/import.js";
import { fuzzingBrainImport } from "./fuzzingbrain/import.js";
import { harborExport } from "./harbor/export.js";
import { harborImport } from "./harbor/import.js";
import { sftExport } from "./sft/export.js";
import { witnessGymImport } from "./witnessgym/import.js";

export const EXPORTS = [atifExport, datasetExport, disBenchExport, harborExport, runExport, sftExport] as const;

export const IMPORTS = [disBenchImport, fuzzingBrainImport, harborImport, witnessGymImport, runImport] as const;
