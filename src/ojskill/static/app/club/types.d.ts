// The data of a club's page.

import type { Columns, Group, Member, Rated } from "../../shared/types.js";
import type { About } from "../types.js";

export interface ClubMember extends Member {
  change: number | null;
  thisWeek: number | null;
  daysIdle: number | null;
  attention: string;
}

export interface Result {
  status: "solved" | "helped" | "upsolved" | "tried" | "before" | "untouched";
  tries: number | null;
  time: string | null;
}

export interface Totals {
  user: string;
  solved: number;
  helped: number;
  upsolved: number;
  penalty?: number | null;
}

/** `club._set` */
export interface ProblemSet {
  problems: Columns<Rated & { letter: string; odds: string }>;
  vjudge: string[];
  totals: Columns<Totals>;
  /** For each row of `totals`, one for each problem. */
  cells: Columns<Result>;
  notes: string[];
}

/** `club._offers` */
export interface Offers {
  contests: Columns<{
    id: string;
    title: string;
    date: string | null;
    problems: number;
    expected: number;
    minutes: number;
  }>;
  notes: string[];
}

/** `club._term` */
export interface Term {
  sets: Columns<{ name: string; size: number }>;
  totals: Columns<Totals & { bySet: number[] }>;
}

/** `club.club` */
export interface Club extends About, Group<ClubMember> {
  set: ProblemSet | null;
  /** The one that the address names, with its usual length. */
  contest: { title: string; seconds: number } | null;
  offers: Offers | null;
  term: Term | null;
  weekEnds: string | null;
  absent: string[];
  setNotes: string[];
  skipNotes: string[];
  caveats: string[];
}
