// The Vega-Lite specifications of skill over time, and the pieces that every chart is made of.

import { extent, rowsOf, SITE } from "./data.js";
import { count, interval, points, t } from "./words.js";

/** @import { Colours, Curve, Solve, Spec } from "./types.js" */
/** @typedef {Solve & {time: number, site: string}} DatedSolve */

export const TIP = { field: "tip" };

/** @param {string} name @param {string | null} [title] @param {Spec} [more] */
export const field = (name, title, more) => ({ field: name, type: "quantitative", title, ...more });

/** @param {string} name @param {string | null} title @param {Spec} [scale] */
export const level = (name, title, scale) =>
  field(name, title, { scale: { zero: false, ...scale }, axis: { format: "~f" } });

/** @param {number} width */
export const plotHeight = (width) => Math.round(Math.max(260, Math.min(340, width * 0.6)));

/** Dates in figures, which read the same in every language, and no longer than the tick needs. @param {number} width */
function dateAxis(width) {
  const format = "utcdate(datum.value) > 1 ? '%Y-%m-%d' : utcmonth(datum.value) ? '%Y-%m' : '%Y'";
  const labels = { labelExpr: `utcFormat(datum.value, ${format})`, labelFlush: 24 }; // so that none hangs over an end
  const axis = { ...labels, grid: false, tickCount: Math.ceil(width / 130) };
  return { field: "time", type: "temporal", title: null, scale: { type: "utc", padding: 8 }, axis };
}

/** @param {Curve} curve */
const weeksOf = (curve) =>
  rowsOf(curve.weeks).map((week) => ({
    ...week,
    time: Date.parse(week.date),
    tip: {
      title: `${curve.name} ${week.date}`,
      [t("Skill")]: points(week.median),
      [t("95% interval")]: interval(week),
      [t("Solved")]: count(week.solved),
    },
  }));

/** @param {Curve} curve @param {DatedSolve[]} solves @param {number} width @param {Colours} colours */
export function personChart(curve, solves, width, colours) {
  const weeks = weeksOf(curve);
  // With solves on other judges, each judge has a colour, which is the same on all of a person's pages.
  const sites = Object.values(SITE.judges ?? {});
  const solvedOn = sites.filter((site) => solves.some((solve) => solve.site === site));
  const bySite = solvedOn.some((site) => site !== SITE.site);
  const dots = solves.map((solve) => ({
    ...(bySite && { series: solve.site }),
    time: solve.time,
    median: solve.difficulty,
    tip: {
      title: `${solve.id} ${solve.title}`,
      [t("Difficulty")]: points(solve.difficulty),
      [t("Date")]: new Date(solve.time).toISOString().slice(0, 10),
    },
  }));
  // The first weeks' intervals are very wide, and may run off the chart.
  const { low, high } = weeks[weeks.length - 1];
  const domain = extent([...[...weeks, ...dots].map((row) => row.median), low, high]);
  /** @param {string} name */
  const y = (name) => level(name, null, { domain, nice: true });
  const series = [t("Skill"), t("95% interval"), ...(bySite ? solvedOn : [t("A solve, at its difficulty")])];
  /** @param {string} site */
  const hue = (site) => [colours.orange, colours.green, colours.pink][sites.indexOf(site) % 3];
  const range = [colours.blue, colours.pale, ...(bySite ? solvedOn.map(hue) : [colours.orange])];
  const scale = { domain: series, range };
  const legend = { symbolType: "circle", symbolOpacity: 1, columns: width < 420 ? 2 : width < 600 ? 3 : 5 };
  /** @param {object[]} values @param {number} at @param {Spec} mark @param {Spec} [encoding] */
  const layer = (values, at, mark, encoding) => ({
    data: { values: values.map((row) => ({ series: series[at], ...row })) },
    mark: { clip: true, aria: false, ...mark },
    encoding: { color: { field: "series", type: "nominal", scale, legend }, y: y("median"), ...encoding },
  });
  const size = dots.length > 600 || width < 520 ? 12 : 26;
  return {
    height: plotHeight(width) + 10,
    encoding: { x: dateAxis(width) },
    layer: [
      layer(weeks, 1, { type: "area", opacity: 0.55 }, { y: y("low"), y2: { field: "high" } }),
      dots.length && layer(dots, 2, { type: "circle", size, opacity: 0.45, clip: false }, { tooltip: TIP }),
      layer(weeks, 0, { type: "line", strokeWidth: 2.5, strokeJoin: "round" }),
      layer(weeks.slice(-1), 0, { type: "circle", size: 70, opacity: 1, clip: false }),
      layer(weeks, 0, { type: "circle", size: 70, opacity: 0 }, { tooltip: TIP }),
    ].filter(Boolean),
  };
}

/** @param {Curve[]} curves @param {number} width @param {Colours} colours */
export function groupChart(curves, width, colours) {
  const names = curves.map((curve, at) => `${at + 1}. ${curve.name}`);
  const lines = curves.map((curve, at) => weeksOf(curve).map((week) => ({ ...week, name: names[at] })));
  const hues = ["blue", "orange", "green", "pink", "ink", "violet", "cyan", "gold", "brown", "muted"].map(
    (name) => colours[name],
  );
  /** When the hues run out they come round again, with another dash. @param {number} at */
  const dash = (at) => ["1 0", "7 3", "2 2", "9 3 2 3"][Math.floor(at / hues.length) % 4].split(" ").map(Number);
  const longest = 50 + 7 * Math.max(...names.map((name) => name.length));
  const columns = Math.max(Math.floor(width / longest), 1);
  const legend = { columns, labelLimit: 0, symbolType: "stroke", symbolSize: 320, symbolStrokeWidth: 2.5 };
  /** @param {unknown[]} range @param {Spec | null} key */
  const by = (range, key) => ({ field: "name", type: "nominal", scale: { domain: names, range }, legend: key });
  /** @param {unknown[]} values @param {number} opacity */
  const dots = (values, opacity) => ({
    data: { values },
    mark: { type: "circle", size: 55, opacity, aria: false },
    encoding: { fill: by(hues, null), tooltip: TIP },
  });
  const latest = lines.map((weeks) => weeks.at(-1));
  return {
    height: plotHeight(width) + 20 + 16 * Math.ceil(names.length / columns),
    encoding: { x: dateAxis(width), y: level("median", null) },
    layer: [
      {
        data: { values: lines.flat() },
        mark: { type: "line", strokeWidth: 2, strokeJoin: "round", aria: false },
        encoding: {
          stroke: by(hues, legend),
          strokeDash: by(
            names.map((_, at) => dash(at)),
            legend,
          ),
        },
      },
      dots(latest, 1),
      dots(lines.flat(), 0),
    ],
    resolve: { scale: { fill: "independent" } },
  };
}
