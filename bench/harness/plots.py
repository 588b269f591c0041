"""A bar for each server in each workload that has a peer."""

import statistics
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

# By workload, server and figure: one value for each round.
Results = dict[str, dict[str, dict[str, list[float]]]]

PANELS = {
    "world": ("deliveries/s", "higher"),
    "rooms": ("sends/s", "higher"),
    "list": ("changes/s", "higher"),
    "calm": ("p99 ms", "lower"),
    "quiet": ("p99 ms", "lower"),
    "idle": ("KiB", "lower"),
}


def draw(results: Results, file: Path) -> None:
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lobbyd", "font.size": 9})
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, (workload, (unit, better)) in zip(figure.subplots(2, 3).flat, PANELS.items(), strict=True):
        rounds = {server: figures[unit] for server, figures in results.get(workload, {}).items()}
        medians = [statistics.median(values) for values in rounds.values()]
        below = [median - min(values) for median, values in zip(medians, rounds.values(), strict=True)]
        above = [max(values) - median for median, values in zip(medians, rounds.values(), strict=True)]
        colours = ["#2563eb" if server == "lobbyd" else "#9ca3af" for server in rounds]
        axes.barh(list(rounds), medians, xerr=[below, above] if rounds else None, color=colours)
        axes.set_title(f"{workload}: {unit} ({better} is better)")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
        if better == "higher":
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    figure.savefig(file, metadata={"Date": None, "Creator": None})
