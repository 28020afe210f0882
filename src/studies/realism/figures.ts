import { mean } from "../../support/collections.js";
import { bootstrap, type Guess, type Interval, saysYes } from "./bootstrap.js";

/** A figure whose interval lies inside this margin is equivalent to chance. */
const MARGIN = { low: 0.45, high: 0.55 };
/** A judge must be right this often on the positive controls. */
const CONTROL_ACCURACY = 0.8;
const EQUIVALENCE_CONFIDENCE = 0.9;
const CONTROL_CONFIDENCE = 0.95;
/** With fewer clusters, a percentile interval is too narrow to trust. */
const MIN_CLUSTERS = 20;
/** A judge that leaves more questions open may have skipped the hard ones, which would bias the figures. */
const MAX_UNANSWERED_SHARE = 0.05;

/** A judge's probabilities for one pair. Null stands for a question that it left open. */
export interface Judged {
  cluster: string;
  /** The probability that the patch was injected, for each time that it was shown alone. */
  injected: (number | null)[];
  historical: (number | null)[];
  /** The probability that the left patch is the real one: with the historical patch on the left, then on the right. */
  paired: (number | null)[];
  /** The same against the control, or empty. */
  control: (number | null)[];
}

/** A figure with its 90% interval, and whether all of that lies strictly between 0.45 and 0.55. */
export interface Endpoint extends Interval {
  equivalent: boolean;
}

export interface Preferences {
  pairs: number;
  rightInBoth: number;
  split: number;
  wrongInBoth: number;
  /** Of the split pairs, those in which it chose the left patch twice. */
  leftTwice: number;
  /** The share of pairs in which it chose the same patch in both orders. */
  orderAgreement: number;
  leftRate: number;
}

export interface Figures {
  /** Each is null where no pair has all its answers. */
  pairwise: (Preferences & { accuracy: Endpoint; auc: Endpoint }) | null;
  single: {
    patches: number;
    accuracy: Endpoint;
    auc: Endpoint;
    /** The share of two judgments of one patch that agree. */
    repeatAgreement: number;
    notUnanimous: number;
    /** How many patches had 0, 1, 2 and 3 right judgments. */
    byRightJudgments: number[];
  } | null;
  /** The interval is of 95%. */
  controls: (Preferences & { accuracy: Interval; passed: boolean }) | null;
  unanswered: number;
  /** Whether pairwise accuracy, single accuracy and single AUC are all equivalent to chance. */
  equivalent: boolean;
  conclusion: "indistinguishable" | "distinguishable" | "inconclusive";
  /** Why it is inconclusive. */
  doubts: string[];
}

const isComplete = (answers: (number | null)[]): answers is number[] => answers.length > 0 && !answers.includes(null);

function endpoints(guesses: Guess[], seed: number): Record<"accuracy" | "auc", Endpoint> {
  const { accuracy, auc } = bootstrap(guesses, EQUIVALENCE_CONFIDENCE, seed);
  const tested = (own: Interval): Endpoint => ({ ...own, equivalent: own.low > MARGIN.low && own.high < MARGIN.high });
  return { accuracy: tested(accuracy), auc: tested(auc) };
}

function inBothOrders(
  judged: Judged[],
  field: "paired" | "control",
): { guesses: Guess[]; preferences: Preferences } | undefined {
  const pairs = judged.flatMap(({ cluster, [field]: answers }) => (isComplete(answers) ? [{ cluster, answers }] : []));
  if (pairs.length === 0) return undefined;
  const choices = pairs.map(({ answers }) => answers.map((answer) => (saysYes(answer) ? "left" : "right")).join(" "));
  const count = (choice: string): number => choices.filter((own) => own === choice).length;
  // The historical patch is on the left first, and then on the right.
  const rightInBoth = count("left right");
  const wrongInBoth = count("right left");
  const leftTwice = count("left left");
  return {
    guesses: pairs.flatMap(({ cluster, answers }) =>
      answers.map((probability, order) => ({ cluster, probability, truth: order === 0 })),
    ),
    preferences: {
      pairs: pairs.length,
      rightInBoth,
      split: pairs.length - rightInBoth - wrongInBoth,
      wrongInBoth,
      leftTwice,
      orderAgreement: (rightInBoth + wrongInBoth) / pairs.length,
      leftRate: (rightInBoth + wrongInBoth + 2 * leftTwice) / (2 * pairs.length),
    },
  };
}

/** A pair counts whole or not at all, which keeps the two sources even. */
function singleFigures(judged: Judged[], seed: number): Figures["single"] {
  const patches = judged.flatMap(({ cluster, injected, historical }): Guess[][] => {
    if (!isComplete(injected) || !isComplete(historical)) return [];
    return [
      injected.map((probability) => ({ cluster, probability, truth: true })),
      historical.map((probability) => ({ cluster, probability, truth: false })),
    ];
  });
  if (patches.length === 0) return null;
  const right = patches.map((own) => own.filter(({ probability, truth }) => saysYes(probability) === truth).length);
  const notUnanimous = mean(right.map((count) => Number(count === 1 || count === 2)));
  return {
    patches: patches.length,
    ...endpoints(patches.flat(), seed),
    // Where three labels are not all the same, one of their three comparisons agrees.
    repeatAgreement: 1 - (2 / 3) * notUnanimous,
    notUnanimous,
    byRightJudgments: [0, 1, 2, 3].map((wanted) => right.filter((count) => count === wanted).length),
  };
}

function controlFigures(judged: Judged[], seed: number): Figures["controls"] {
  const control = inBothOrders(judged, "control");
  if (!control) return null;
  const { accuracy } = bootstrap(control.guesses, CONTROL_CONFIDENCE, seed);
  return { ...control.preferences, accuracy, passed: accuracy.value >= CONTROL_ACCURACY && accuracy.low > 0.5 };
}

export function figuresOf(judged: Judged[], seed: number): Figures {
  const paired = inBothOrders(judged, "paired");
  const pairwise = paired ? { ...paired.preferences, ...endpoints(paired.guesses, seed) } : null;
  const single = singleFigures(judged, seed);
  const controls = controlFigures(judged, seed);
  const tested = [pairwise?.accuracy, single?.accuracy, single?.auc];
  const equivalent = tested.every((endpoint) => endpoint?.equivalent);
  const differs = tested.some((endpoint) => endpoint && (endpoint.low >= MARGIN.high || endpoint.high <= MARGIN.low));

  const answers = judged.flatMap(({ injected, historical, paired, control }) => [
    ...injected,
    ...historical,
    ...paired,
    ...control,
  ]);
  const unanswered = answers.filter((answer) => answer === null).length;
  const clusters = new Set(judged.map(({ cluster }) => cluster)).size;
  const doubts: string[] = [];
  if (clusters < MIN_CLUSTERS)
    doubts.push(`The pairs come from fewer than ${MIN_CLUSTERS} bugs, too few for the intervals to hold.`);
  if (unanswered > MAX_UNANSWERED_SHARE * answers.length)
    doubts.push(`The judge left ${unanswered} of ${answers.length} questions open.`);
  // A judge that tells the patches apart needs no control to show that it can.
  if (!differs) {
    if (!controls) doubts.push("No positive control shows that the judge can see an artifact.");
    else if (!controls.passed) doubts.push("The judge failed the positive controls.");
    if (!equivalent)
      doubts.push("An interval lies partly inside 0.45 to 0.55 and partly outside. More pairs would narrow it.");
  }
  const finding = differs ? "distinguishable" : "indistinguishable";
  const conclusion = doubts.length > 0 ? "inconclusive" : finding;
  return { pairwise, single, controls, unanswered, equivalent, conclusion, doubts };
}
