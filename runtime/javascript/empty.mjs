// Requiring a module with an import makes Node load its own loader.
import "node:path";
