// The data that `report/page.py` embeds. Each type names the Python that makes it.

import type { Columns, Group, Offer, PickList, Problems, Site, Span, User } from "../shared/types.js";

export interface ReportUser extends Required<User> {
  tryRate: number;
}

/** With its place in the order that the reader chose, and its name as a search compares it. */
export interface RankedUser extends ReportUser {
  rank: number;
  key: string;
}

/** `estimates.ranking` */
export interface Ranking {
  columns: Columns<ReportUser>;
  limits: Span;
  plotted: number[];
}

/** `estimates._histogram` */
export interface Histogram {
  log: boolean;
  bars: { from: number; to: number; users: number; share: number }[];
  curve: Columns<{ x: number; share: number }> | null;
}

export interface Profile {
  name: string;
  standing: string;
  lists: Record<string, PickList<Offer>>;
  notes: string[];
  bands: Columns<{ problems: number; solved: number; trying: number; predicted: number }>;
  /** At each of `Profiles.levels`. */
  chance: number[];
}

/** `profiles.profiles` */
export interface Profiles {
  users: Profile[];
  /** Of the bands of difficulty. */
  middles: number[];
  levels: number[];
}

/** `checks.calibration` */
export interface Calibration {
  bins: Columns<{ predicted: number; observed: number; pairs: number }>;
}

/** `checks.convergence` */
export interface Convergence {
  curve: Columns<{ iteration: number; movement: number }>;
  tolerance: number;
}

/** `checks.parameters` */
export interface Parameter {
  density: Columns<{ x: number; density: number }> | null;
  trace: { draws: number[]; chains: number[][] } | null;
}

export interface Report extends Site {
  users: Ranking | null;
  group: Group | null;
  distributions: { skill: Histogram; tryRate: Histogram | null } | null;
  problems: Problems;
  calibration: Calibration | null;
  parameters: Parameter[];
  convergence: Convergence | null;
  profiles: Profiles | null;
}
