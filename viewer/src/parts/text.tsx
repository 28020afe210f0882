import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural, printable } from "../../../src/support/text.js";
import { outcomeColour } from "../theme.js";

/** Text from an agent or a target, with its control characters spelt out. */
export const Plain = ({ text }: { text: string }): JSX.Element => <>{printable(text.replaceAll("\r\n", "\n"))}</>;

/** Branchmark's own words, in which backticks mark a command. */
export const Message = ({ text }: { text: string }): JSX.Element => (
  <>
    {printable(text)
      .split(/`([^`]+)`/)
      .map((part, index) => (index % 2 === 0 ? part : <code key={index}>{part}</code>))}
  </>
);

export const Notice = ({ text }: { text: string }): JSX.Element => (
  <p class="notice" role="status">
    <Message text={text} />
  </p>
);

/** Limits how many items are drawn. Returns that limit, and the button that raises it. */
export function useLimit(total: number, step: number, noun: string): [number, JSX.Element | false] {
  const [limit, setLimit] = useState(step);
  const more = total > limit && (
    <button type="button" class="more" onClick={() => setLimit(4 * limit)}>
      Show more ({plural(total - limit, noun)} left)
    </button>
  );
  return [limit, more];
}

export function Block({ text, prose = false }: { text: string; prose?: boolean }): JSX.Element {
  const [limit, more] = useLimit(text.length, 4000, "character");
  return (
    <>
      <pre class={prose ? "prose" : undefined}>
        <Plain text={text.slice(0, limit)} />
      </pre>
      {more}
    </>
  );
}

export function Outcome({ outcome, outcomes }: { outcome: string; outcomes: string[] }): JSX.Element {
  const background = outcomeColour(outcomes, outcome);
  return (
    <span class="outcome">
      <span class={background ? "swatch" : "swatch ungraded"} style={{ background }} />
      <Plain text={outcome} />
    </span>
  );
}

export const formatReward = (reward: number): string => String(Number(reward.toPrecision(3)));
