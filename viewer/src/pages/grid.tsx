import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { TaskInfo } from "../../../src/report/dataset.js";
import { inOrder } from "../../../src/report/selection.js";
import { groupBy, mean } from "../../../src/support/collections.js";
import { trialAddress, trialsAddress } from "../address.js";
import { formatReward, Outcome, Plain, useLimit } from "../parts/text.js";
import { type Listed, type Scope, trialsOf } from "../scope.js";
import { outcomeColour } from "../theme.js";

const MAX_SAMPLES = 5;
const SIGNS: Record<string, string> = { error: "!", unfinished: "…", damaged: "?" };

interface Line {
  task: TaskInfo;
  /** For each contestant. */
  cells: Listed[][];
  /** The pass rate of each contestant that has a grade. */
  rates: number[];
}

/** For each order, the key to sort by. Tasks without a grade come last. */
const ORDERS: Record<string, (line: Line) => number> = {
  "by program": () => 0,
  "hardest first": ({ rates }) => (rates.length === 0 ? 2 : mean(rates)),
  "most disputed first": ({ rates }) => (rates.length === 0 ? 1 : Math.abs(mean(rates) - 0.5)),
};

function Sample({ trial, outcomes }: { trial: Listed; outcomes: string[] }): JSX.Element {
  const { entry, id, outcome, sample, info } = trial;
  const background = outcomeColour(outcomes, outcome);
  return (
    <a
      class={background ? "sample" : "sample ungraded"}
      style={{ background }}
      href={trialAddress(entry.runName, id)}
      title={`${entry.name}, sample ${sample}: ${outcome}`}
    >
      {info?.result ? formatReward(Number(info.result.reward.toPrecision(2))) : SIGNS[outcome]}
    </a>
  );
}

export function Grid({ board, place, outcomes }: Scope): JSX.Element {
  const [order, setOrder] = useState("by program");
  const { lines, seen } = useMemo(() => {
    const trials = board.entries.map(trialsOf);
    const columns = trials.map((own) => groupBy(own, ({ task }) => task));
    const all = board.tasks.map((task): Line => {
      const cells = columns.map((column) => column.get(task.id)?.sort((a, b) => a.sample - b.sample) ?? []);
      const passes = cells.map((cell) =>
        cell.flatMap(({ info }) => (info?.result ? [Number(info.result.passed)] : [])),
      );
      return { task, cells, rates: passes.filter((own) => own.length > 0).map(mean) };
    });
    const rank = ORDERS[order] ?? (() => 0);
    const ended = trials.flat().map(({ outcome }) => outcome);
    return { lines: all.sort((a, b) => rank(a) - rank(b)), seen: inOrder(ended, outcomes) };
  }, [board, order]);
  const [limit, more] = useLimit(lines.length, 100, "task");
  return (
    <section id="grid">
      <div class="heading">
        <h2>Rewards by task</h2>
        <label class="sampling">
          Order
          <select value={order} onChange={({ currentTarget }) => setOrder(currentTarget.value)}>
            {Object.keys(ORDERS).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      </div>
      <p class="legend">
        {seen.map((outcome) => (
          <Outcome key={outcome} outcome={outcome} outcomes={outcomes} />
        ))}
      </p>
      <div class="scrolls">
        <table class="grid">
          <thead>
            <tr>
              <th scope="col">Task</th>
              {board.entries.map(({ name }) => (
                <th key={name} scope="col">
                  <Plain text={name} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {lines.slice(0, limit).map(({ task, cells }) => (
              <tr key={task.id}>
                <th scope="row">
                  <a href={trialsAddress(place, { task: [task.id] })}>{task.id}</a>
                  {task.summary && (
                    <small title={task.summary}>
                      <Plain text={task.summary} />
                    </small>
                  )}
                </th>
                {cells.map((cell, column) => (
                  <td key={column}>
                    {cell.slice(0, MAX_SAMPLES).map((trial) => (
                      <Sample key={trial.id} trial={trial} outcomes={outcomes} />
                    ))}
                    {cell.length > MAX_SAMPLES && (
                      <a href={trialsAddress(place, { task: [task.id], contestant: [cell[0]?.entry.name ?? ""] })}>
                        +{cell.length - MAX_SAMPLES}
                      </a>
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {more}
    </section>
  );
}
