"""Progress and topics in the terminal: a headline for each user, over their rows."""

from datetime import date

import numpy as np
import pandas as pd
from rich.text import Text

from ojskill.cli import display
from ojskill.cli.terminal import note
from ojskill.results import level_places

_BARS = "▁▂▃▄▅▆▇█"
_SPARKLINE_WIDTH = 60


def sparkline(dates: "pd.Series[date]", skills: "pd.Series[float]") -> str:
    """The skill on evenly spaced days, from its lowest to its highest; a character to a week at most."""
    days = dates.to_numpy().astype("datetime64[D]").astype(np.int64)
    shown = np.linspace(days[0], days[-1], min((days[-1] - days[0]) // 7 + 2, _SPARKLINE_WIDTH))
    heights = skills.to_numpy()[np.searchsorted(days, shown, side="right") - 1]
    steps = np.interp(heights, [skills.min(), skills.max()], [0, len(_BARS) - 1])
    return "".join(_BARS[round(step)] for step in steps)


def progress(frame: pd.DataFrame, rows: int) -> None:
    console, spec = display.console_for_results(), f"z.{level_places(frame.skill.to_numpy())}f"
    for user, own in frame.groupby("user", sort=False):
        first, last = own.iloc[0], own.iloc[-1]
        summary = f"skill {last.skill:{spec}}"
        if len(own) > 1:
            summary += f" on {last.date}, from {first.skill:{spec}} on {first.date}; highest {own.skill.max():{spec}}"
        console.print(Text.assemble("\n", display.text_of(user, "bold"), ": ", summary), soft_wrap=True)
        if len(own) > 1:
            console.print(Text(sparkline(own.date, own.skill), "cyan"), end="\n\n")
        # Counted back from the latest week, which is never left out.
        kept = np.linspace(len(own) - 1, 0, min(rows, len(own))).round().astype(int)[::-1]
        display.table(own.iloc[kept].drop(columns="user"))
        if len(kept) < len(own):
            note(f"Those are {len(kept):,} of {len(own):,} active weeks: see all with --rows N or --format csv.")


def topics(frame: pd.DataFrame, rows: int) -> None:
    """The tags that a user solved most, and every one that is named as strong or weak."""
    console = display.console_for_results()
    for user, own in frame.groupby("user", sort=False):
        finding = display.text_of(frame.attrs["findings"][user])
        console.print(Text.assemble("\n", display.text_of(user, "bold"), ": ", finding, "\n"), soft_wrap=True)
        named = (own.offset_low > 0) | (own.offset_high < 0)
        kept = own[named | (own.solved.rank(method="first", ascending=False) <= rows)]
        display.table(kept.drop(columns="user"))
        if len(kept) < len(own):
            note(f"Those are {len(kept):,} of {len(own):,} tags: see all with --rows N or --format csv.")
