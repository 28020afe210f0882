import { escapeRegExp } from "../../support/text.js";

const SOURCES = [".c", ".cc", ".cpp", ".cxx", ".c++"];
const HEADERS = [".h", ".hh", ".hpp", ".hxx"];
const OTHER_INCLUDES = [".inc", ".inl", ".ipp", ".tcc", ".def", ".tbl"];

export const EXTENSIONS = [...SOURCES, ...HEADERS, ...OTHER_INCLUDES];

export const CODE = new RegExp(`(${EXTENSIONS.map(escapeRegExp).join("|")})$`, "i");
