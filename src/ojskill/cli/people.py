"""People's progress, week and topics, laid out for the terminal."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
from rich.text import Text

from ojskill.cli import display
from ojskill.cli.terminal import note
from ojskill.results import Table, Week, topic_finding, topic_sides

_BARS = "▁▂▃▄▅▆▇█"
_SPARKLINE_WIDTH = 60


def sparkline(dates: "pd.Series[date]", skills: "pd.Series[float]") -> str:
    """Draw the skill on evenly spaced days, between its lowest and its highest. A character spans a week or more."""
    days = dates.to_numpy().astype("datetime64[D]").astype(np.int64)
    shown = np.linspace(days[0], days[-1], min((days[-1] - days[0]) // 7 + 2, _SPARKLINE_WIDTH))
    heights = skills.to_numpy()[np.searchsorted(days, shown, side="right") - 1]
    steps = np.interp(heights, [skills.min(), skills.max()], [0, len(_BARS) - 1])
    return "".join(_BARS[round(step)] for step in steps)


def progress(result: Table, rows: int) -> None:
    console, level = display.console_for_results(), result.levels.text
    for user, own in result.frame.groupby("user", sort=False):
        last = own.iloc[-1]
        summary = f"skill {level(last.skill)}"
        if len(own) > 2:
            first = own.iloc[1]  # after the first week the estimate is still leaving the prior, so that is no baseline
            summary += f" on {last.date}, from {level(first.skill)} on {first.date}; highest {level(own.skill.max())}"
        console.print(Text.assemble("\n", display.text_of(user, "bold"), ": ", summary), soft_wrap=True)
        if len(own) > 1:
            heights = pd.Series(result.levels.shown(own.skill))
            console.print(Text(sparkline(own.date, heights), "cyan"), end="\n\n")
        # Counted back from the latest week, which is never left out.
        kept = np.linspace(len(own) - 1, 0, min(rows, len(own))).round().astype(int)[::-1]
        display.table(replace(result, frame=own.iloc[kept].drop(columns="user")))
        if len(kept) < len(own):
            note(f"Those are {len(kept):,} of {len(own):,} active weeks: see all with --rows N or --format csv.")


def week(result: Week) -> None:
    table = result.table
    note(*table.notes)
    rows = table.frame.drop(columns=["skill_low", "skill_high"] * (not table.lower_bound_only))
    display.table(replace(table, frame=rows), title=f"The week to {result.ends}" if result.ends else "")
    note("The change is over four weeks. Name one user for their curve, or use --format csv for every week.")


def topics(result: Table, rows: int) -> None:
    """Print the tags that a user solved most, and every one that is named as strong or weak."""
    console = display.console_for_results()
    for user, own in result.frame.groupby("user", sort=False):
        finding = display.text_of(topic_finding(own))
        console.print(Text.assemble("\n", display.text_of(user, "bold"), ": ", finding, "\n"), soft_wrap=True)
        kept = own[(topic_sides(own) != 0) | (own.solved.rank(method="first", ascending=False) <= rows)]
        display.table(replace(result, frame=kept.drop(columns="user")))
        if len(kept) < len(own):
            note(f"Those are {len(kept):,} of {len(own):,} tags: see all with --rows N or --format csv.")
