// The dataset's README.md. Its front matter tells `datasets` where the splits are, and the columns' types.
import { stringify } from "yaml";
import { escapeMarkdown, tableLine } from "../../report/formats/markdown.js";
import { countBy } from "../../support/collections.js";
import { packageVersion } from "../../support/package-files.js";
import { plural } from "../../support/text.js";
import type { Column } from "./columns.js";
import type { SourceFacts } from "./sources.js";
import type { Split } from "./splits.js";

export interface Contents {
  splits: Split[];
  columns: Column[];
  sources: SourceFacts[];
  withAnswers: boolean;
}

export const dataFile = ({ name }: Split): string => `data/${name}.jsonl`;
export const licenseFile = ({ name }: SourceFacts, path: string): string => `licenses/${name}/${path}`;

function frontMatter({ splits, columns }: Contents): string {
  const dataFiles = splits.map((split) => ({ split: split.name, path: dataFile(split) }));
  const metadata = {
    task_categories: ["text-generation"],
    tags: ["branchmark", "code", "software-testing"],
    configs: [{ config_name: "default", data_files: dataFiles }],
    dataset_info: { features: columns.map(({ name, type }) => ({ name, ...type })) },
    branchmark: { format: "branchmark.dataset", version: 1 },
  };
  // The Hub's parser takes an unquoted `on` or `1_0` for something other than text, as YAML 1.1 does.
  return `---\n${stringify(metadata, { version: "1.1", aliasDuplicateObjects: false })}---`;
}

function table(headings: string[], rows: string[][]): string {
  return [headings, headings.map(() => "---"), ...rows].map(tableLine).join("\n");
}

function splitRow({ name, suite, tasks }: Split): string[] {
  const kinds = Object.entries(countBy(tasks, ({ kind }) => kind)).map(([kind, count]) => `${count} ${kind}`);
  return [escapeMarkdown(name), kinds.join(", "), suite.id];
}

function licenseCell(source: SourceFacts): string {
  const links = [...source.licenseFiles.keys()].map(
    (path) => `[${escapeMarkdown(path)}](${licenseFile(source, path)})`,
  );
  if (source.license === undefined) return links.length > 0 ? `See ${links.join(", ")}` : "Not stated";
  const name = escapeMarkdown(source.license);
  return links.length > 0 ? `${name} (${links.join(", ")})` : name;
}

/** A plain web address becomes a link. Any other stays text. */
const addressText = (address: string): string =>
  /^https?:\/\/[\w.:/%+~@-]+$/.test(address) ? `<${address}>` : escapeMarkdown(address);

function sourceRow(source: SourceFacts): string[] {
  const { name, language, revision, addresses } = source;
  const address = addresses.map(addressText).join(", ") || "None: a local source";
  return [escapeMarkdown(name), language, address, revision, licenseCell(source)];
}

export function card(contents: Contents): string {
  const { splits, columns, sources, withAnswers } = contents;
  const tasks = plural(splits.flatMap((split) => split.tasks).length, "task");
  const answers = withAnswers
    ? "**The column `reference` holds the answers.** A model that is trained on it cannot be measured on these tasks."
    : "It holds no answers.";
  const paragraphs = [
    frontMatter(contents),
    "# Branchmark tasks",
    `This dataset has ${tasks} in software testing, from ${plural(sources.length, "program")}. Branchmark ${packageVersion()} exported it.`,
    answers,
    "A row has what an agent is told. Its workspace, its tools and its grade come from the split's suite, through `branchmark run` or `branchmark serve`.",
    "## Splits",
    table(["Split", "Tasks", "Suite"], splits.map(splitRow)),
    "## Sources",
    "A task can quote its program, and that text is under the program's licence. The names below are a guide, and the files have the terms. Parts of a program may have others.",
    table(["Program", "Language", "Address", "Revision", "Licence"], sources.map(sourceRow)),
    "## Columns",
    table(
      ["Column", "Holds"],
      columns.map(({ name, meaning }) => [`\`${name}\``, meaning]),
    ),
  ];
  return `${paragraphs.join("\n\n")}\n`;
}
