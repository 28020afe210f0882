import { z } from "zod";
import { BUCKETS, BUG_TYPES, type Bucket, type WitnessTask } from "../../kinds/witness/public.js";
import { BranchmarkError, messageOf } from "../../support/errors.js";
import { KiB, MiB } from "../../support/units.js";
import { InnerPath, validate } from "../../support/validation.js";
import { toName } from "../foreign-files.js";

export const CASE_FILE = "case.json";
export const MAX_JSON_BYTES = 8 * MiB;

const BUG_TYPE_OF_PATTERN = new Map([
  ["codeql_java_comparison-of-identical-expressions", "identical-comparison"],
  ["codeql_java_equals-typo", "equals-typo"],
  ["codeql_java_hashcode-typo", "hashcode-typo"],
  ["codeql_java_hashing-without-hashcode", "missing-hashcode"],
  ["codeql_java_inconsistent-equals-and-hashcode", "inconsistent-hashcode"],
  ["npe_intra_method_guard_removed", "null-dereference"],
  ["npe_collection_element_lazily_nullified", "null-element"],
  ["logic_predicate_inversion_in_guard", "guard-inversion"],
  ["logic_aggregation_counter_skipped_on_branch", "skipped-counter"],
  ["logic_deep_branch_collection_misroute", "misrouted-element"],
]);

const OPERATORS = new Map([
  ["t_call_stack_deepen_v1", "helper-call"],
  ["t_private_adapter_layer_v1", "call-rerouting"],
  ["t_extractor_helper_split_v1", "extract-and-apply"],
  ["t_argument_object_introduce_v1", "parameter-bundling"],
  ["t_context_object_wrap_v1", "local-bundling"],
  ["t_private_state_holder_v1", "intermediate-state"],
  ["t_cached_accessor_layer_v1", "cached-access"],
  ["t_nested_container_introduce_v1", "nested-access"],
  ["t_pipeline_stage_extract_v1", "pipeline-stages"],
  ["t_rare_profile_gate_v1", "rare-input"],
]);

const Text = z.string("expected text").trim().min(1, "must not be empty");
function tidy(path: string): string {
  const steps = path.split("/").filter((step) => step !== "" && step !== ".");
  return steps.join("/");
}
const Path = Text.transform((path) => path.replaceAll("\\", "/"))
  .pipe(InnerPath)
  .transform(tidy);
/** WitnessGym writes an empty text for what it does not know. */
const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === "" || value === null ? undefined : value), schema.optional());

const MAX_SUMMARY_LENGTH = 256 * KiB;
/** WitnessGym passes over a summary that is blank or no text. */
const Summary = z.preprocess(
  (value) => (typeof value === "string" && value.trim()) || undefined,
  z.string().max(MAX_SUMMARY_LENGTH, `must have at most ${MAX_SUMMARY_LENGTH} characters`).optional(),
);

const Fields = z.object(
  {
    case_id: Text,
    repo_id: Text,
    pattern_id: Text,
    pattern_category: optional(Text),
    pattern_summary: optional(Text),
    transform_ids: optional(z.array(Text, "expected a list").max(100)),
    transform_depth: optional(z.int("expected a whole number").min(0, "must be 0 or more")),
    trace_bucket: optional(
      Text.toLowerCase()
        .transform((name) => name.replace(/^mid[_ ]?(?=[sl])/, "mid-"))
        .pipe(z.enum(BUCKETS, `expected one of ${BUCKETS.join(", ")}`)),
    ),
    official_test_path: Path,
    module_root: optional(Path),
    bug_related_files: optional(z.array(Path, "expected a list")),
    execution_context_file: optional(Path),
    execution_context_summary: Summary,
  },
  "expected a JSON object",
);

export interface Case {
  id: string;
  repo: string;
  testPath: string;
  /** The Maven module. It is left out for the project's root. */
  module?: string;
  relatedFiles: string[];
  contextFile: string;
  /** The execution context as WitnessGym's agents are shown it. */
  summary?: string;
  bucket?: Bucket;
  labels: Pick<WitnessTask, "bugType" | "category" | "depth" | "operators" | "ownBugType" | "ownOperators">;
}

function parseJson<S extends z.ZodType>(schema: S, text: string, path: string): z.output<S> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const offset = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = offset === undefined ? "" : `:${text.slice(0, Number(offset)).split("\n").length}`;
    throw new BranchmarkError(`${path}${line}: this is not JSON (${messageOf(error).replace(/\s+/g, " ")}).`);
  }
  return validate(schema, value, (problem) => new BranchmarkError(`${path}: ${problem}.`));
}

/** `text` has come through `decodeText`. `verify_cmd` is not read, since no command of a case is ever run. */
export function parseCase(text: string, path: string): Case {
  const { pattern_id, transform_ids = [], ...fields } = parseJson(Fields, text, path);
  const known = BUG_TYPES.find(({ name }) => name === BUG_TYPE_OF_PATTERN.get(pattern_id));
  const bugType = known?.name ?? toName(pattern_id);
  const ownOperators = [...new Set(transform_ids)].flatMap((id) =>
    OPERATORS.has(id) ? [] : [{ name: toName(id), title: id }],
  );
  return {
    id: fields.case_id,
    repo: fields.repo_id,
    testPath: fields.official_test_path,
    module: fields.module_root || undefined,
    relatedFiles: fields.bug_related_files ?? [],
    contextFile: fields.execution_context_file ?? "execution_context.json",
    summary: fields.execution_context_summary,
    bucket: fields.trace_bucket,
    labels: {
      bugType,
      category: known?.category ?? toName(fields.pattern_category?.toLowerCase() ?? "other"),
      depth: fields.transform_depth ?? transform_ids.length,
      operators: transform_ids.map((id) => OPERATORS.get(id) ?? toName(id)),
      ...(!known && { ownBugType: { name: bugType, title: pattern_id, description: fields.pattern_summary ?? "" } }),
      ...(ownOperators.length > 0 && { ownOperators }),
    },
  };
}

const Method = z.object({
  name: optional(Text),
  path: optional(Path),
  line: optional(z.int("expected a whole number")),
});
export type Method = z.infer<typeof Method>;

const ExecutionContext = z.object(
  {
    methods: optional(z.array(z.preprocess((it) => (typeof it === "string" ? { name: it } : it), Method))),
    trace_summary: Summary,
  },
  "expected a JSON object",
);

export function parseContext(text: string, path: string): { methods: Method[]; summary?: string } {
  const { methods = [], trace_summary } = parseJson(ExecutionContext, text, path);
  return { methods, summary: trace_summary };
}
