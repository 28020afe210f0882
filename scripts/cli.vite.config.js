// Joins the command line's own modules, since loading them one by one is most of its start-up. Packages stay outside.
// The chunks are written to the folder of the file that they replace, so relative paths to the package's files hold.
export default {
  logLevel: "warn",
  build: {
    ssr: "dist/cli/start.js",
    outDir: "dist/cli",
    emptyOutDir: false,
    target: "node20",
    rolldownOptions: { output: { chunkFileNames: "joined-[name]-[hash].js" } },
  },
};
