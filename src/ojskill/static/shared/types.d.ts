// The data that both the report and the web app get. Each type names the Python that makes it.

/** A table travels as a list for each column, which is half the size of a list of rows. */
export type Columns<Row> = { [Name in keyof Row]: Row[Name][] };

/** What every page has embedded in it. The report lacks what is optional, and the web app lacks `places`. */
export interface Site {
  site: string;
  /** The judge's own colours for its ratings, each with where it begins. */
  ratingColours: [colour: string, from: number][];
  places?: number;
  phrases?: Record<string, string>;
  /** Each judge's title, by its name. */
  judges?: Record<string, string>;
  isJudge?: boolean;
  labelName?: string;
}

export interface Interval {
  low: number | null;
  high: number | null;
}

export interface Skill {
  median: number;
  low: number;
  high: number;
  solved: number;
}

export interface User extends Skill {
  name: string;
  /** Whether the data give only a lower bound. */
  unbounded: boolean | 0 | 1;
  mode?: number;
  q25?: number;
  q75?: number;
}

export type Centre = "median" | "mode";

export interface Member extends User {
  contestLevel: number | null;
  lastActive: string | null;
}

export interface Week extends Skill {
  date: string;
}

export interface Curve {
  name: string;
  weeks: Columns<Week>;
}

/** `persons.group` */
export interface Group<Row extends Member = Member> {
  members: Columns<Row>;
  curves: Curve[];
}

export interface Named {
  id: string;
  title: string;
  url?: string;
}

export interface Rated extends Named {
  difficulty: number | null;
}

export interface Solve extends Rated {
  /** In Unix milliseconds. */
  time: number | null;
}

/** Why a problem is offered, in the page's language. */
export interface Offer {
  id: string;
  odds: string;
  reason: string;
  minutes?: number | null;
}

export type Pick = Offer & Rated;

/** `persons.pick_list` */
export interface PickList<Row extends Offer> {
  picks: Columns<Row>;
  notes: string[];
}

export interface Problem extends Rated, Interval {
  /** With "|" between them. */
  tags: string;
  solvers: number | null;
  label: number | null;
  /** The difficulty without the label. This and `finding` come only with an audit. */
  unaided?: number | null;
  /** The sign of the surprise, or 0 if the solves do not contradict the label. */
  finding?: number;
}

/** `estimates.problems` */
export interface Problems {
  columns: Columns<Problem>;
  estimated: boolean;
  plotted: number[];
  audit: {
    columns: Columns<{ row: number; difficulty: number; low: number; high: number; surprise: number }>;
    plotted: number[];
  } | null;
  /** The main id of each twin, whose row is folded into that problem's. */
  twins: Record<string, string>;
  /** The id of each problem that people call by another name, such as ARC089C. */
  informal: Record<string, string>;
  /** The regular expressions by which the command reads an id. */
  idPatterns: { inLink: string; judgeInFront: string };
}

// The rest is not data, but what the shared modules take.

export type Content = Node | string;

export interface Column<Row> {
  heading?: Content;
  cell: (row: Row) => Content;
  /** What the column sorts by, if it sorts. */
  key?: keyof Row & string;
  /** Whether the first click sorts it from high to low. */
  falling?: boolean;
  className?: string;
}

/** A column that does not apply is given as false. */
export type ColumnList<Row> = (Column<Row> | false)[];

export interface Listing<Row> {
  columns: (page: Row[]) => ColumnList<Row>;
  /** The rows that pass the card's controls. */
  rows: () => Row[];
  /** The key to sort by until the reader chooses, with "-" in front for falling. */
  order: () => string;
  size?: number;
  /** Whether a row is just what was typed, and so comes first. */
  isSought?: (row: Row) => boolean;
  /** Of this table's names in the address. */
  prefix?: string;
  onPage?: (page: Row[]) => void;
}

export type Span = [from: number, to: number];
export type Colours = Record<string, string>;

/** A Vega-Lite specification, or a piece of one. The chart library checks it. */
export type Spec = Record<string, unknown>;

/** Gives a chart's specification, or null for nothing to draw. */
export type Specify = (width: number, colours: Colours) => Spec | null;

export interface Embedded {
  view: {
    addEventListener(type: "click", listener: (event: Event, item?: { datum?: { name: string } }) => void): void;
    toImageURL(format: string, scale: number): Promise<string>;
  };
  finalize(): void;
}

export type Embed = (target: HTMLElement, spec: Spec, options: object) => Promise<Embedded>;
