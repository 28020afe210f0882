import { z } from "zod";
import { StoredFormat } from "../../support/stored.js";
import { TREE_LIMITS } from "../../support/tree.js";
import { GiB } from "../../support/units.js";

export const ARCHIVE_FILE = "archive.json";
/** Where the suite lies in the run, so that the unpacked folder needs nothing beside it. */
export const SUITE_FOLDER = "suite";

export const archiveFormat = new StoredFormat(
  "archive",
  1,
  z.object({
    /** The version that wrote the archive. `run.json` has those that made the run. */
    branchmark: z.string(),
    trials: z.int().nonnegative(),
    transcripts: z.boolean(),
  }),
);

/** A tar file is made of blocks of this many bytes. */
export const BLOCK = 512;

export const ARCHIVE_LIMITS = {
  entries: 10_000_000,
  bytes: 64 * GiB,
  fileBytes: TREE_LIMITS.fileBytes,
  /** A target's source has a few folders above it. */
  depth: TREE_LIMITS.depth + 8,
  nameBytes: 255,
  pathBytes: 3000,
};

/** The folder of a target that a link at `path` must stay in. Only a target's own files hold links. */
export const boundaryOfLink = (path: string): string | undefined =>
  /^(suite\/targets\/[^/]+\/[^/]+)\/./s.exec(path)?.[1];
