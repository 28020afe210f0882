import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { ShownTranscript, StoredEvent } from "../../../src/report/site/page-data.js";
import { formatDollars, formatDuration } from "../../../src/support/units.js";
import type { Chart } from "../charts/canvas.js";
import { lines } from "../charts/lines.js";
import { Drawn, saveChart } from "../parts/chart.js";
import { Block, formatReward, Plain, useLimit } from "../parts/text.js";
import { seriesLook } from "../theme.js";

const asText = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? ""));
const asNumber = (value: unknown): number => (typeof value === "number" ? value : Number.NaN);
const fieldsOf = (value: unknown): Record<string, unknown> =>
  typeof value === "object" && value !== null ? { ...value } : { value };

/** A command or a file's content reads better as it is than as JSON. */
function inputOf(input: unknown): string {
  const fields = Object.entries(fieldsOf(input));
  if (fields.length === 1 && typeof fields[0]?.[1] === "string") return fields[0][1];
  return fields.map(([name, value]) => `${name}: ${asText(value)}`).join("\n");
}

function usageOf({ usage, estimated }: StoredEvent): string {
  const { inputTokens, cacheReadTokens, outputTokens, dollars } = fieldsOf(usage);
  const [input, cached, output] = [inputTokens, cacheReadTokens, outputTokens].map((count) =>
    asNumber(count).toLocaleString("en-US"),
  );
  const cost = typeof dollars === "number" ? formatDollars(dollars) : "cost unknown";
  return `Model call: ${input} tokens in (${cached} cached), ${output} out, ${cost}${estimated ? ", estimated" : ""}`;
}

interface EventView {
  title: string;
  text?: string;
  prose?: boolean;
}

const message = (title: string, { text }: StoredEvent): EventView => ({ title, text: asText(text), prose: true });
const durationOf = ({ seconds }: StoredEvent): string => formatDuration(asNumber(seconds));

const EVENT_VIEWS = new Map<string, (event: StoredEvent) => EventView>([
  ["system", (event) => message("System prompt", event)],
  ["tools", ({ tools }) => ({ title: "Tool definitions", text: asText(tools) })],
  ["user", (event) => message("To the agent", event)],
  ["reasoning", (event) => message("Reasoning", event)],
  ["assistant", (event) => message("The agent", event)],
  ["notice", (event) => message("From the gateway", event)],
  ["log", ({ text }) => ({ title: "The agent's program printed", text: asText(text) })],
  ["compaction", ({ notes }) => ({ title: "These notes replaced the history", text: asText(notes), prose: true })],
  ["tool-call", ({ tool, input }) => ({ title: `Call of ${asText(tool)}`, text: inputOf(input) })],
  ["tool-result", ({ tool, output }) => ({ title: `Result of ${asText(tool)}`, text: asText(output) })],
  ["query", ({ reward }) => ({ title: `Query: reward ${formatReward(asNumber(reward))}` })],
  ["usage", (event) => ({ title: usageOf(event) })],
  ["attempt", ({ attempt }) => ({ title: `Attempt ${asText(attempt)}` })],
  ["resume", (event) => ({ title: `Resumed, with ${durationOf(event)} used` })],
  ["wait", (event) => ({ title: `Waited ${durationOf(event)} off the clock: ${asText(event.reason)}` })],
]);

function Event({ event, start }: { event: StoredEvent; start: number }): JSX.Element {
  const { type, at, ...rest } = event;
  const { title, text, prose } = EVENT_VIEWS.get(type)?.(event) ?? { title: type, text: asText(rest) };
  const seconds = (Date.parse(asText(at)) - start) / 1000;
  const heading = (
    <>
      <Plain text={title} />
      {seconds >= 0 && <time title={asText(at)}>{formatDuration(Number(seconds.toFixed(1)))}</time>}
    </>
  );
  return (
    <li data-type={type}>
      {text ? (
        <details open={type !== "system" && type !== "tools"}>
          <summary>{heading}</summary>
          <Block text={text} prose={prose} />
        </details>
      ) : (
        <p>{heading}</p>
      )}
    </li>
  );
}

export function Transcript({ name, events }: ShownTranscript): JSX.Element {
  const [limit, more] = useLimit(events.length, 300, "event");
  const start = Date.parse(asText(events[0]?.at));
  const list = (
    <>
      {events.length === 0 && <p class="note">Nothing was recorded.</p>}
      <ol class="transcript">
        {events.slice(0, limit).map((event, index) => (
          <Event key={index} event={event} start={start} />
        ))}
      </ol>
      {more}
    </>
  );
  return name === "transcript.jsonl" ? (
    <section id="transcript">
      <h2>Transcript</h2>
      {list}
    </section>
  ) : (
    <details class="folded">
      <summary>
        <Plain text={`An earlier try, which was set aside: ${name}`} />
      </summary>
      {list}
    </details>
  );
}

export function Rewards({ events }: { events: StoredEvent[] }): JSX.Element | null {
  const chart = useMemo((): Chart | undefined => {
    const queries = events.filter(({ type }) => type === "query");
    const points = queries.map(({ reward }, index) => ({ x: index + 1, y: asNumber(reward) }));
    if (points.length === 0) return undefined;
    const x = { label: "Query", inset: 12, ticks: Math.min(8, points.length - 1) || 1, tickFormat: "d" };
    const axes = { x, y: { label: "Reward", unit: "number" }, height: 130 } as const;
    return (canvas) => lines(canvas, axes, [{ name: "", look: seriesLook(canvas.theme, 0), points }], true);
  }, [events]);
  if (!chart) return null;
  return (
    <section id="rewards">
      <div class="heading">
        <h2>The reward after each query</h2>
        <div class="saving">
          Save as
          <button type="button" onClick={() => saveChart("rewards", chart)}>
            SVG
          </button>
        </div>
      </div>
      <Drawn chart={chart} label="The reward after each query" />
    </section>
  );
}
