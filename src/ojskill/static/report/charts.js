// The Vega-Lite specification of each of the report's own charts, as a function of its width and the page's colours.

import { extent, rowsOf } from "../shared/data.js";
import { skillAxis } from "../shared/people.js";
import { finding } from "../shared/problem-table.js";
import { field, level, plotHeight, TIP } from "../shared/progress-charts.js";
import { count, points, skillInterval, skillText } from "../shared/words.js";

/** @import { Centre, Colours, Problem, Span, Spec } from "../shared/types.js" */
/** @import { Calibration, Convergence, Histogram, Parameter, Profile, Profiles, RankedUser } from "./types.js" */

/** @param {RankedUser} user */
const userTip = (user) => ({
  title: user.name,
  Skill: skillText(user),
  "95% interval": skillInterval(user),
  Solved: count(user.solved),
  "Try rate": `${+(100 * user.tryRate).toPrecision(2)}%`,
});

/** @param {Problem} problem @param {Record<string, string>} more */
const problemTip = (problem, more) => ({
  title: `${problem.id} ${problem.title}`,
  ...more,
  ...(problem.label !== null && { Label: problem.label }),
  Solvers: count(problem.solvers),
});

/** @param {string} name @param {string | null} title */
const share = (name, title) => field(name, title, { scale: { domain: [0, 1] }, axis: { format: "%" } });

/** Nearly logarithmic, but with a place for zero. @param {string} name @param {string} title @param {number[]} counts */
function countAxis(name, title, counts) {
  const most = Math.max(1, ...counts);
  const least = Math.min(...counts);
  const steps = most > 300 * (least + 1) ? [1] : most > 50 * (least + 1) ? [1, 3] : [1, 2, 5];
  const values = [0, ...[0, 1, 2, 3, 4, 5, 6].flatMap((power) => steps.map((step) => step * 10 ** power))];
  const scale = {
    type: "symlog",
    domain: [Math.max(0, Math.min(least - 1, 0.8 * least)), 1.15 * most],
    nice: false,
    padding: 8,
  };
  return field(name, title, { scale, axis: { values, format: ",d", labelOverlap: "greedy", labelFlush: false } });
}

/** @param {Colours} colours @param {number} total */
function dots(colours, total) {
  const crowded = total > 1000;
  return {
    type: "point",
    filled: true,
    color: colours.blue,
    size: crowded ? 18 : 42,
    opacity: crowded ? 0.4 : 0.65,
    aria: false,
  };
}

/** @param {Colours} colours @param {{field: string}} x @param {{field: string}} y @param {Span} ends */
const diagonal = (colours, x, y, ends) => ({
  data: { values: ends.map((end) => ({ [x.field]: end, [y.field]: end })) },
  mark: { type: "line", color: colours.muted, strokeDash: [4, 4], strokeWidth: 1, aria: false },
  encoding: { x, y },
});

/**
 * The page shows the ranking as a table. This is what its PNG and SVG hold.
 * @param {RankedUser[]} users @param {Centre} centre @param {Span} limits @param {Colours} colours
 */
export function ranking(users, centre, limits, colours) {
  const domain = skillAxis(users, limits);
  const values = users.map((user, row) => ({
    ...user,
    row,
    centre: user[centre],
    edge: domain[1],
    label: `${user.name} (#${count(user.rank)})`,
    estimate: `${skillText(user, centre)} (${skillInterval(user)})`,
  }));
  /** @param {string} name */
  const x = (name) => level(name, "Skill", { domain, clamp: true, nice: false });
  /** @param {string} filter @param {Spec} mark @param {Spec} encoding */
  const part = (filter, mark, encoding) => ({ transform: [{ filter }], mark: { aria: false, ...mark }, encoding });
  const [bounded, unbounded] = ["!datum.unbounded", "datum.unbounded"];
  /** @param {string} name @param {Spec} mark */
  const words = (name, mark) => part("true", { type: "text", color: colours.ink, ...mark }, { text: { field: name } });
  return {
    height: 23 * users.length,
    data: { values },
    encoding: { y: { field: "row", type: "ordinal", axis: null } },
    layer: [
      part(bounded, { type: "rule", color: colours.muted }, { x: x("low"), x2: { field: "high" } }),
      part(
        bounded,
        { type: "bar", color: colours.pale, size: 13, cornerRadius: 2 },
        { x: x("q25"), x2: { field: "q75" } },
      ),
      part(bounded, { type: "tick", color: colours.blue, size: 13, thickness: 3, opacity: 1 }, { x: x("centre") }),
      part(
        unbounded,
        { type: "rule", color: colours.orange, strokeDash: [4, 3] },
        { x: x("low"), x2: { field: "edge" } },
      ),
      part(unbounded, { type: "tick", color: colours.orange, size: 13, thickness: 3, opacity: 1 }, { x: x("low") }),
      part(
        unbounded,
        { type: "point", shape: "triangle-right", filled: true, color: colours.orange, size: 70, opacity: 1 },
        { x: x("edge") },
      ),
      words("label", { align: "right", x: -12 }),
      words("estimate", { align: "left", x: "width", dx: 12 }),
    ],
  };
}

/** @param {RankedUser[]} users @param {number} width @param {Colours} colours */
export function counts(users, width, colours) {
  const values = users.map((user) => ({
    name: user.name,
    solved: user.solved,
    skill: user.unbounded ? user.low : user.median,
    unbounded: user.unbounded,
    tip: userTip(user),
  }));
  /** @param {string} value @param {string} otherwise */
  const bound = (value, otherwise) => ({ condition: { test: "datum.unbounded", value }, value: otherwise });
  return {
    height: Math.round(Math.max(280, Math.min(400, width * 0.72))),
    data: { values },
    mark: dots(colours, values.length),
    encoding: {
      x: countAxis(
        "solved",
        "Problems solved",
        users.map((user) => user.solved),
      ),
      y: level("skill", "Skill"),
      shape: bound("triangle-up", "circle"),
      color: bound(colours.orange, colours.blue),
      tooltip: TIP,
    },
  };
}

/** @param {Histogram} histogram @param {string} title @param {string} format @param {Colours} colours */
export function histogram({ bars, curve, log }, title, format, colours) {
  const scale = log ? { type: "log", nice: false } : { zero: false, nice: false };
  const axis = { format, grid: false, tickCount: 4, ...(log && { values: [1e-5, 1e-4, 0.001, 0.01, 0.1, 1] }) };
  const y = field("share", "Share of users", { axis: { format: "~%", tickCount: 4 } });
  const tooltip = [
    field("from", "From", { format: ".3~r" }),
    field("to", "To", { format: ".3~r" }),
    field("users", "Users"),
  ];
  const columns = {
    data: { values: bars },
    mark: { type: "rect", color: colours.pale, stroke: colours.card, strokeWidth: 0.5, aria: false },
    encoding: { x: field("from", title, { scale, axis }), x2: { field: "to" }, y, y2: { datum: 0 }, tooltip },
  };
  const line = curve && {
    data: { values: rowsOf(curve) },
    mark: { type: "line", color: colours.blue, aria: false },
    encoding: { x: field("x", title, { scale, axis }), y },
  };
  return { height: 190, layer: [bars.length && columns, line].filter(Boolean) };
}

/** @param {Problem[]} problems @param {number} width @param {Colours} colours */
export function solvers(problems, width, colours) {
  const values = problems.map((problem) => ({
    solvers: problem.solvers,
    difficulty: problem.difficulty,
    tip: problemTip(problem, { Difficulty: points(problem.difficulty) }),
  }));
  return {
    height: plotHeight(width),
    data: { values },
    mark: dots(colours, values.length),
    encoding: {
      x: countAxis(
        "solvers",
        "Solvers",
        problems.map((problem) => problem.solvers ?? 0),
      ),
      y: level("difficulty", "Difficulty"),
      tooltip: TIP,
    },
  };
}

/** @param {Problem[]} problems @param {number} width @param {Colours} colours */
export function labels(problems, width, colours) {
  // Contradicted labels come last, so that they are drawn on top.
  const values = [...problems]
    .sort((a, b) => Math.abs(a.finding ?? 0) - Math.abs(b.finding ?? 0))
    .map((problem) => ({
      label: problem.label,
      unaided: problem.unaided,
      kind: problem.finding ? finding(problem.finding) : "agrees",
      tip: problemTip(problem, { "From the solves": points(problem.unaided) }),
    }));
  const kinds = ["agrees", finding(1), finding(-1)];
  const [x, y] = [level("label", "Label"), level("unaided", "Difficulty from the solves")];
  /** @param {string[]} range */
  const kind = (range) => ({
    field: "kind",
    type: "nominal",
    scale: { domain: kinds, range },
    legend: { columns: width < 420 ? 1 : 3 },
  });
  const mark = dots(colours, values.length);
  /** @param {number} value @param {number} otherwise */
  const marked = (value, otherwise) => ({ condition: { test: "datum.kind != 'agrees'", value }, value: otherwise });
  const encoding = {
    x,
    y,
    color: kind([colours.blue, colours.orange, colours.orange]),
    shape: kind(["circle", "triangle-up", "triangle-down"]),
    size: marked(90, mark.size),
    opacity: marked(1, mark.opacity),
    tooltip: TIP,
  };
  const ends = extent(values.map((row) => row.label));
  return {
    height: Math.max(plotHeight(width), 320),
    layer: [diagonal(colours, x, y, ends), { data: { values }, mark, encoding }],
  };
}

/** @param {Profile} profile @param {Profiles} profiles @param {number} width @param {Colours} colours */
export function shares(profile, { middles, levels }, width, colours) {
  const bands = rowsOf({ ...profile.bands, level: middles }).filter((band) => band.problems);
  const series = ["Share solved", "Chance if tried", "Chance of trying", "Predicted share"];
  const lines = [
    ...levels.map((at, step) => ({ level: at, share: profile.chance[step], series: series[1] })),
    ...bands.map((band) => ({ level: band.level, share: band.trying, series: series[2] })),
    ...bands.map((band) => ({ level: band.level, share: band.predicted, series: series[3] })),
  ];
  const solved = bands.map((band) => ({
    ...band,
    share: band.solved / band.problems,
    series: series[0],
    tip: { Difficulty: `about ${points(band.level)}`, Solved: `${count(band.solved)} of ${count(band.problems)}` },
  }));
  /** @param {unknown[]} range */
  const by = (range) => ({ field: "series", type: "nominal", scale: { domain: series, range } });
  const line = "M-1.6,0L1.6,0";
  const symbols = ["circle", line, "M-1.6,0L-0.4,0M0.4,0L1.6,0", "M-1.6,0h0.5m0.85,0h0.5m0.85,0h0.5"];
  const legend = { columns: width < 520 ? 2 : 4, symbolStrokeWidth: 2, symbolSize: 90 };
  const hues = by([colours.ink, colours.blue, colours.orange, colours.green]);
  return {
    height: plotHeight(width) + 20,
    encoding: { x: level("level", "Difficulty", { domain: extent(levels), nice: false }), y: share("share", null) },
    layer: [
      {
        data: { values: lines },
        mark: { type: "line", interpolate: "monotone", aria: false },
        encoding: {
          color: { ...hues, legend: null },
          strokeDash: {
            ...by([
              [1, 0],
              [1, 0],
              [7, 4],
              [2, 3],
            ]),
            legend: null,
          },
        },
      },
      {
        data: { values: solved },
        mark: { type: "point", fill: colours.ink, fillOpacity: 0.55, strokeWidth: 1, opacity: 1, aria: false },
        encoding: {
          stroke: { ...hues, legend },
          shape: { ...by(symbols), legend },
          size: field("problems", null, { scale: { range: [15, width < 520 ? 90 : 170] }, legend: null }),
          tooltip: TIP,
        },
      },
    ],
    resolve: { scale: { color: "independent", stroke: "independent", shape: "independent" } },
  };
}

/** @param {Calibration} calibration @param {number} width @param {Colours} colours */
export function calibration({ bins }, width, colours) {
  const [x, y] = [share("predicted", "Predicted solve rate"), share("observed", "Observed solve rate")];
  const tooltip = [
    field("predicted", "Predicted", { format: ".1%" }),
    field("observed", "Observed", { format: ".1%" }),
    field("pairs", "Pairs", { format: "," }),
  ];
  const mark = { type: "point", filled: true, color: colours.blue, size: 70, opacity: 1 };
  const binned = { data: { values: rowsOf(bins) }, mark, encoding: { x, y, tooltip } };
  return { height: plotHeight(width), layer: [diagonal(colours, x, y, [0, 1]), binned] };
}

/** @param {Convergence} convergence @param {number} width @param {Colours} colours */
export function convergence({ curve, tolerance }, width, colours) {
  const y = field("movement", "Movement", {
    scale: { type: "log", nice: false, padding: 12 },
    axis: { format: "~r", values: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50] },
  });
  return {
    height: plotHeight(width),
    layer: [
      {
        data: { values: rowsOf(curve).filter((row) => row.movement > 0) },
        mark: { type: "line", color: colours.blue, aria: false },
        encoding: { x: field("iteration", "Round"), y },
      },
      {
        data: { values: [{ movement: tolerance }] },
        mark: { type: "rule", color: colours.orange, strokeDash: [4, 4] },
        encoding: { y },
      },
    ],
  };
}

/** @param {Parameter} parameter @param {number} width @param {Colours} colours */
export function parameter({ density, trace }, width, colours) {
  if (!density) return null;
  /** @param {string} name */
  const value = (name) =>
    field(name, null, { scale: { zero: false, nice: false }, axis: { format: "~f", tickCount: 4, grid: false } });
  const height = field("density", null, { axis: null, stack: null });
  // Without `order`, a line joins its points from left to right, which zigzags when the density lies on its side.
  /** @param {Spec} encoding @param {string} orient */
  const area = (encoding, orient) => ({
    data: { values: rowsOf(density) },
    encoding,
    layer: [
      { mark: { type: "area", orient, color: colours.pale, aria: false } },
      { mark: { type: "line", color: colours.blue, strokeWidth: 1.5, aria: false }, encoding: { order: field("x") } },
    ],
  });
  if (!trace) return { height: 80, ...area({ x: value("x"), y: height }, "vertical") };
  const values = trace.chains.flatMap((draws, chain) => draws.map((x, at) => ({ x, chain, draw: trace.draws[at] })));
  const range = [colours.blue, colours.orange, colours.green, colours.pink];
  const chains = {
    data: { values },
    mark: { type: "line", strokeWidth: 0.8, opacity: 0.75, aria: false },
    encoding: {
      x: field("draw", "Draw", { scale: { nice: false }, axis: { grid: false } }),
      y: value("x"),
      color: { field: "chain", type: "nominal", scale: { range }, legend: null },
    },
  };
  const [side, axis] = [60, 62];
  return {
    autosize: "pad",
    spacing: 6,
    resolve: { scale: { y: "shared" } },
    hconcat: [
      { width: width - side - axis, height: 110, ...chains },
      { width: side, height: 110, ...area({ y: { ...value("x"), axis: null }, x: height }, "horizontal") },
    ],
  };
}
