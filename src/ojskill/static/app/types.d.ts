// The data that the web app's pages get. Each type names the Python in `web` that makes it.

import type { Columns, Group, Interval, Named, Pick, PickList, Problems, Site, Solve } from "../shared/types.js";
import type { Club } from "./club/types.js";
import type { Grid, Rounds, Sittings } from "./contests/types.js";

/** One person's handle on each judge where they have an account. */
export type Handles = Record<string, string>;

/** `pages.render` */
export interface App extends Site {
  source: string;
  isJudge: boolean;
  judges: Record<string, string>;
  /** The name in the address of a person's page, or the first in the grid's. It is empty on any other page. */
  handle: string;
  /** The accounts that this address names. */
  accounts: Handles;
  cookie: string;
  mostMembers: number;
  mostInGrid: number;
  mostMarks: number;
  longestFile: number;
  longestList: number;
  attemptMinutes: number;
  fewSolves: number;
}

/** `pages.status` */
export interface Status {
  ready: boolean;
  known: string[];
  /** What those are called today, and then any aliases of theirs. */
  names: string[];
  unknown: string[];
  missing: string[];
  /** Those of `known` who could not be fetched again. */
  stale: string[];
  unconfirmed: string[];
  pending: { ahead: number; stage: string } | null;
  /** In seconds, of the oldest history. */
  age: number | null;
  failed: boolean;
  unstored: boolean;
  turned_away: boolean;
  retry_after: number;
  judge: string;
  shared: boolean;
  now: number;
}

/** `views.about` */
export interface About {
  places: number;
  credit: string;
  notes: string[];
  /** Whether the model knows of time. */
  timed: boolean;
}

export type Verdict = "started" | "gave-up" | "helped" | "skip";

/** `visits.SentMark`. Marks and attempts have their times in Unix seconds. */
export interface Mark {
  problem: string;
  time: number;
  verdict: Verdict;
  /** Of a start: the chance that was first shown for its attempt. */
  forecast?: number | null;
}

export interface MarkChanges {
  add?: Mark[];
  remove?: Mark[];
}

export interface Attempt extends Named {
  started: number | null;
  ended: number | null;
  /** The last second that belongs to it. */
  closes: number | null;
  ending: "open" | "solved" | "gave-up" | "helped" | "lapsed";
  /** Whether it is open, with time left on the server's clock. */
  running: boolean;
  chance: number | null;
}

export type TimedAttempt = Attempt & { started: number; closes: number };

export interface Topic extends Interval {
  tag: string;
  /** The tag as the table of problems spells it. */
  key: string;
  solved: number;
  offset: number | null;
}

/** `views.person` and `views.attempts` */
export interface Person extends About, Group {
  above: number | null;
  solves: Columns<Solve>;
  elsewhere: Record<string, Columns<Solve>>;
  unrated: string[];
  twins: string[];
  topics: { finding: string; columns: Columns<Topic> } | null;
  footing: string[];
  /** Someone with no marks gets no columns but `id`. */
  attempts: Columns<Attempt> | { id: [] };
  record: { attempts: number; expected: number; solved: number };
  marks: (Mark & Named)[];
}

export type Kind = "new" | "review" | "upsolve";

/** `schemas.Filters`. One that is empty does not apply. */
export interface Filters {
  tag: string;
  since: string;
  only: string;
}

/** `picks.picks` */
export interface Picks {
  today: PickList<Pick & { kind: Kind }>;
  /** What was solved since the reader's midnight. */
  done: Columns<Named>;
  month: string;
  lists: Record<string, PickList<Pick>>;
  /** Whether the list to upsolve comes from contests. */
  contests: boolean;
  caveats: string[];
  tags: string[];
  /** Why a filter was not applied. */
  faults: Partial<Filters>;
  /** Notes on the pasted ids that are no problem's. */
  unknown: string[];
}

/** What each route under /data/SOURCE answers. A person has `picks` if the question has a seed. */
export interface Answers {
  status: Status;
  handles: { handles: string[] };
  person: Person & { picks: Picks };
  club: Club;
  rounds: Rounds;
  grid: About & Grid;
  sittings: Sittings;
  problems: About & { problems: Problems };
  marks: { added: number };
  "marks/saved": { text: string };
  "marks/loaded": { marks: Mark[]; notes: string[] };
}

/** A list of values repeats its name. */
export type Query = Record<string, string | number | boolean | string[]> & { source?: string };

export interface Visit {
  source: string;
  site: string;
  name: string;
}

/** What a browser keeps, by name. Released versions stored these, so they must stay readable. */
export interface Remembered {
  people: Handles[];
  recent: Visit[];
  minutes: number;
  "hide-difficulty": boolean;
  [ofASource: `filters:${string}`]: Filters;
  [whoTheReaderIs: `me:${string}`]: string;
  [handles: `grid:${string}`]: string[];
  [inTheGrid: `series:${string}`]: string;
  [marks: `marks:${string}`]: Mark[];
  [attempts: `claimed:${string}`]: string[];
  [problems: `skipped:${string}`]: string[];
}
