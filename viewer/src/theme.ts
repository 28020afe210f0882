import { useEffect, useState } from "preact/hooks";
import type { BoardData, Entry } from "../../src/report/dataset.js";

/** Charts hold their colours themselves, so that a saved one needs no style sheet. */
export interface Theme {
  paper: string;
  ink: string;
  muted: string;
  /** After Okabe and Ito, for readers who do not see all colours. */
  series: string[];
  baselines: string[];
  /** From no success to full success. */
  ramp: [string, string];
}

const OUTCOMES = ["#2a9d8f", "#e9c46a", "#e58a6d", "#b39ddb", "#8fb8de", "#c2a383", "#e6a5c4", "#b5c47a", "#aab2bd"];

export const LIGHT: Theme = {
  paper: "#ffffff",
  ink: "#1b1f24",
  muted: "#5d6670",
  series: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7550a8", "#8c6d31"],
  baselines: ["#30363d", "#6e7781", "#a0a8b1"],
  ramp: ["#f1f6fa", "#6db3e0"],
};

const DARK: Theme = {
  paper: "#14171c",
  ink: "#e4e8ed",
  muted: "#9aa4b0",
  series: ["#4aa8e8", "#f08040", "#2fc495", "#e294c0", "#f0b93a", "#9ad4f5", "#ab8ae0", "#c4a265"],
  baselines: ["#dfe4ea", "#a3adb8", "#737d89"],
  ramp: ["#1b222b", "#1f6aa0"],
};

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export function useTheme(): Theme {
  const [dark, setDark] = useState(prefersDark.matches);
  useEffect(() => {
    const follow = (): void => setDark(prefersDark.matches);
    prefersDark.addEventListener("change", follow);
    return () => prefersDark.removeEventListener("change", follow);
  }, []);
  return dark ? DARK : LIGHT;
}

const SYMBOLS = ["circle", "square", "triangle", "diamond", "cross", "wye", "star"] as const;

/** How a contestant is drawn. Its symbol tells it apart in a print without colour. */
export interface Look {
  colour: string;
  symbol: (typeof SYMBOLS)[number];
  dashed: boolean;
}

export const nth = <T>(all: readonly T[], index: number): T => all[index % all.length] as T;

export const seriesLook = (theme: Theme, index: number): Look => ({
  colour: nth(theme.series, index),
  symbol: nth(SYMBOLS, index),
  dashed: false,
});

/**
 * A contestant's look follows from its place on the whole board, so that no filter or new result changes it.
 * Where there are several modes, a contestant has one colour in all of them, and the symbol shows the mode.
 * Baselines beside agents are grey, and a pool of contestants has the colour of text.
 */
export function lookOf(theme: Theme, { entries }: BoardData, name: string): Look {
  const modes = [...new Set(entries.map(({ mode }) => mode))];
  const entry = entries.find((it) => it.name === name);
  const mode = entry ? modes.indexOf(entry.mode) : modes.findIndex((own) => name.endsWith(`(${own})`));
  if (!entry) return { colour: theme.ink, symbol: mode < 0 ? "star" : nth(SYMBOLS, mode), dashed: false };
  const peers = entries.filter(({ baseline }) => baseline === entry.baseline);
  const nameWithoutMode = (it: Entry): string => it.name.replace(` (${it.mode})`, "");
  const index = [...new Set(peers.map(nameWithoutMode))].indexOf(nameWithoutMode(entry));
  const dashed = entry.baseline && peers.length < entries.length;
  const colour = nth(dashed ? theme.baselines : theme.series, index);
  return { colour, symbol: nth(SYMBOLS, modes.length > 1 ? mode : index), dashed };
}

/** `outcomes` has the best first. */
export const outcomeColour = (outcomes: string[], outcome: string): string | undefined =>
  outcomes.includes(outcome) ? OUTCOMES[Math.min(outcomes.indexOf(outcome), OUTCOMES.length - 1)] : undefined;
