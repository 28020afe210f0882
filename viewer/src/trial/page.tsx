import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { BoardData, Dataset } from "../../../src/report/dataset.js";
import type { ShownAttempt } from "../../../src/report/site/page-data.js";
import { formatDuration } from "../../../src/support/units.js";
import { addressOf, trialAddress, trialsAddress } from "../address.js";
import { offline, useDetail, useReplay } from "../data.js";
import { QUANTITIES } from "../pages/trials.js";
import { Block, formatReward, Notice, Outcome, Plain, useLimit } from "../parts/text.js";
import { type Listed, scopeOf, trialsOf } from "../scope.js";
import { ExhibitView } from "./exhibits.js";
import { Submission } from "./submission.js";
import { Rewards, Transcript } from "./transcript.js";

type Address = { run: string; id: string };

function findTrial({ boards }: Dataset, { run, id }: Address): { board: BoardData; trial: Listed } | undefined {
  for (const board of boards) {
    const trials = board.entries.filter(({ runName }) => runName === run).flatMap(trialsOf);
    const trial = trials.find((it) => it.id === id);
    if (trial) return { board, trial };
  }
  return undefined;
}

function headingOf({ number, verdict }: ShownAttempt): string {
  if (!verdict) return `Attempt ${number}: no grade`;
  const { outcome, reward, stop, seconds } = verdict;
  return `Attempt ${number}: ${outcome}, reward ${formatReward(reward)}, ${stop} after ${formatDuration(seconds)}`;
}

function TrialRecord({ address, state }: { address: Address; state: string }): JSX.Element {
  const { value: detail, problem } = useDetail(address, state);
  const replay = useReplay(address, state);
  if (!detail) return problem ? <Notice text={problem} /> : <p class="note">Loading…</p>;
  const { error, attempts, transcripts, problems } = detail;
  const notices = [problem, ...problems, replay.problem, replay.value?.problem].filter((it) => it !== undefined);
  return (
    <>
      {notices.map((text) => (
        <Notice key={text} text={text} />
      ))}
      {error !== undefined && (
        <section id="error" class="exhibit">
          <h2>The error</h2>
          <p class="note">It is no fault of the agent's, so this trial is in no rate.</p>
          <Block text={error} />
        </section>
      )}
      {!replay.value && !replay.problem && (
        <p class="note">Gathering the rest of the evidence, which may have to build the target…</p>
      )}
      {attempts.map((attempt, index) => (
        <section key={attempt.number} class="attempt">
          <h2>{attempts.length > 1 ? <Plain text={headingOf(attempt)} /> : "Evidence"}</h2>
          {[...attempt.exhibits, ...(replay.value?.exhibits[index] ?? [])].map((exhibit) => (
            <ExhibitView key={exhibit.title} exhibit={exhibit} />
          ))}
          <Submission attempt={attempt} />
        </section>
      ))}
      <Rewards events={transcripts[0]?.events ?? []} />
      {transcripts.map((transcript) => (
        <Transcript key={transcript.name} {...transcript} />
      ))}
    </>
  );
}

function Summary({ board, trial }: { board: BoardData; trial: Listed }): JSX.Element {
  const { place, outcomes } = useMemo(() => scopeOf(board, { board: board.id, page: "", selection: {} }), [board]);
  const others = useMemo(() => board.entries.flatMap(trialsOf).filter(({ task }) => task === trial.task), [trial]);
  const [limit, more] = useLimit(others.length, 12, "trial");
  const task = board.tasks.find(({ id }) => id === trial.task);
  const facets = board.kind.facets.flatMap(({ key, label }) => (task?.facets[key] ? [[label, task.facets[key]]] : []));
  const facts = [
    ["Stop", trial.info?.result?.stop ?? "-"],
    ...QUANTITIES.map(({ label, of, show }) => [label, show(of(trial))]),
    ...facets,
  ];
  return (
    <section id="summary">
      <nav class="note" aria-label="Back">
        <a href={addressOf(place)}>{board.id}</a> /{" "}
        <a href={trialsAddress(place, { contestant: [trial.entry.name] })}>
          <Plain text={trial.entry.name} />
        </a>{" "}
        / sample {trial.sample}
      </nav>
      <h1>
        <Plain text={trial.task} /> <Outcome outcome={trial.outcome} outcomes={outcomes} />
      </h1>
      {task?.summary && (
        <p class="code">
          <Plain text={task.summary} />
        </p>
      )}
      <dl class="figures">
        {facts.map(([name, value = ""]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <Plain text={value} />
            </dd>
          </div>
        ))}
      </dl>
      {others.length > 1 && (
        <details class="folded">
          <summary>All {others.length} trials of this task</summary>
          <ul class="others">
            {others.slice(0, limit).map(({ entry, id, sample, outcome }) => (
              <li key={`${entry.runName}/${id}`}>
                <a href={trialAddress(entry.runName, id)}>
                  <Plain text={`${entry.name}, sample ${sample}`} />
                </a>
                <Outcome outcome={outcome} outcomes={outcomes} />
              </li>
            ))}
          </ul>
          {more}
        </details>
      )}
    </section>
  );
}

export function TrialPage({ dataset, address }: { dataset: Dataset; address: Address }): JSX.Element {
  const found = useMemo(() => findTrial(dataset, address), [dataset]);
  if (!found) return <Notice text="These runs have no such trial." />;
  return (
    <>
      <Summary {...found} />
      {offline && !offline.trials?.[`${address.run}/${address.id}`] ? (
        <Notice text="This file holds no transcript, submission or evidence, since they give answers away. `branchmark view` shows them, and `report --html FILE --answers` includes them." />
      ) : (
        <TrialRecord address={address} state={found.trial.outcome} />
      )}
    </>
  );
}
