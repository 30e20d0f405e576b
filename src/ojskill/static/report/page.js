// The report, from top to bottom. After a change to any module that it uses, run `npm run bundle`.

import { rowsOf, SITE } from "../shared/data.js";
import { showFigure } from "../shared/figures.js";
import { showGroup } from "../shared/people.js";
import { showProblems } from "../shared/problem-table.js";
import { folded } from "../shared/words.js";
import * as charts from "./charts.js";
import { openProfile, profileButton, showProfiles } from "./profiles.js";
import { showRanking } from "./ranking.js";

/** @import { Report } from "./types.js" */

const report = /** @type {Report} */ (SITE);
const { users: ranking, distributions, group, profiles, calibration, convergence } = report;
const users = (ranking ? rowsOf(ranking.columns) : []).map((user) =>
  Object.assign(user, { rank: 0, key: folded(user.name) }),
);
const problems = rowsOf(report.problems.columns);

/** @template Row @param {Row[]} rows @param {{plotted: number[]} | null} part */
const plotted = (rows, part) => part?.plotted.map((at) => rows[at]) ?? [];

if (ranking) showRanking(users, ranking.limits);
showFigure("counts", (...look) => charts.counts(plotted(users, ranking), ...look), { onClick: openProfile });
if (distributions) {
  const { skill, tryRate } = distributions;
  showFigure("skills", (_, colours) => charts.histogram(skill, "Skill", "~f", colours));
  if (tryRate) showFigure("try-rates", (_, colours) => charts.histogram(tryRate, "Try rate", "~%", colours));
}
if (group) {
  showGroup(group, profileButton, [
    { heading: "Last active", key: "lastActive", cell: (user) => user.lastActive ?? "" },
  ]);
}

showFigure("solvers", (...look) => charts.solvers(plotted(problems, report.problems), ...look));
showFigure("labels", (...look) => charts.labels(plotted(problems, report.problems.audit), ...look));
showProblems(report.problems, 15);
if (profiles) showProfiles(profiles, users, problems);

if (calibration) showFigure("calibration", (...look) => charts.calibration(calibration, ...look));
if (convergence) showFigure("convergence", (...look) => charts.convergence(convergence, ...look));
for (const [at, parameter] of report.parameters.entries()) {
  showFigure(`parameter-${at}`, (...look) => charts.parameter(parameter, ...look));
}
