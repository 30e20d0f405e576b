// The data of the grid of contests, from `web/contests.py`. A problem is a position in `Rounds.problems`.

import type { Columns, Named, Rated } from "../../shared/types.js";

export interface Round extends Named {
  series: string;
  /** When it was held, in Unix seconds. */
  time: number | null;
  /** Its length. It is 0 for a lesson, which cannot be sat. */
  minutes: number;
  problems: number[];
  letters: string[];
}

/** `contests.rounds` */
export interface Rounds {
  /** The name of each, in the reader's language. "" holds the rest. */
  series: Record<string, string>;
  rounds: Columns<Round>;
  problems: Columns<Rated>;
}

export interface Sitting extends Named {
  time: number;
  virtual: boolean;
  size: number;
  solved: number;
  expected: number | null;
  performance: number | null;
}

export interface Virtual {
  id: string;
  title: string;
  opens: number;
  closes: number;
  solvedBefore: number;
  /** Once its time is over, its last verdicts are awaited. It is void if it had no submission. */
  phase: "running" | "awaited" | "void";
}

/** `contests.sittings` */
export interface Sittings {
  sittings: Columns<Sitting> | { id: [] };
  upsolve: number[];
  virtual: Virtual | null;
  caveats: string[];
  hasContests: boolean;
}

export type Outcome = "solved" | "helped" | "tried";

export type Entrant = Record<Outcome, number[]> & { name: string; chance: (number | null)[] };

/** `contests.grid` */
export interface Grid extends Sittings {
  /** Of the catalogue, which may have grown since `Rounds` was asked for. */
  size: number;
  members: Entrant[];
  suited: Columns<{ id: string; expected: number }>;
  /** The marks that began the running contest. */
  starts: { problem: string; time: number; verdict: "started" }[];
}
