/** Source files, headers, and the files that programs commonly include. */
export const CODE = /\.(c|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|inc|inl|ipp|tcc|def|tbl)$/i;
