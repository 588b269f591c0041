"""Runs bench/simulation for several queues, prints its figures and draws them."""

import json
import subprocess
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from . import plots
from .builds import OUTPUT, ROOT

MODES = {"1v1": plots.EARLIER_COLOURS[0], "5v5": plots.CURRENT_COLOURS[0]}
# Values of `rating_window_per_s`. Convergence is drawn for the usual one.
GROWTHS, USUAL_GROWTH = (1, 5, 20, 80, 320), 20
SHOWN_MATCHES = (1, 5, 10, 25, 50)

# By mode and growth.
Seasons = dict[tuple[str, int], dict[str, Any]]


def play(players: int) -> Seasons:
    manifest, target = ROOT / "bench/simulation/Cargo.toml", ROOT / "target/load"
    build = ["cargo", "build", "--release", "--locked", "--manifest-path", str(manifest), "--target-dir", str(target)]
    subprocess.run(build, check=True)
    program = target / "release/lobbyd-simulation"
    return {
        (mode, growth): json.loads(subprocess.check_output([program, mode, str(players), str(growth)]))
        for mode in MODES
        for growth in GROWTHS
    }


def show(seasons: Seasons) -> None:
    print(f"\nThe correlation of rating and skill after {', '.join(map(str, SHOWN_MATCHES))} matches")
    for mode in MODES:
        correlations = seasons[mode, USUAL_GROWTH]["correlations"]
        print(f"| {mode} |", *(f"{correlations[nth - 1]:.2f} |" for nth in SHOWN_MATCHES))
    print("\n| Teams | Growth | Median wait | 99th percentile | Favourite's chance | Spread | First choices |")
    for (mode, growth), it in seasons.items():
        print(
            f"| {mode} | {growth} | {it['median_wait_s']:.1f} s | {it['p99_wait_s']:.1f} s "
            f"| {it['favourite']:.1%} | {it['spread']:.0f} | {it['first_choices']:.0%} |"
        )


def draw_convergence(seasons: Seasons) -> Figure:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    for axes, series in ((left, "correlations"), (right, "favourites")):
        for mode, colour in MODES.items():
            values = seasons[mode, USUAL_GROWTH][series]
            axes.plot(range(1, len(values) + 1), values, color=colour, label=mode)
        axes.set_xlabel("Matches played")
    left.set(title="Correlation of rating and hidden skill (higher is better)", ylim=(0, 1))
    right.set(title="The stronger team's true chance (50% is even)", ylim=(0.5, 0.85))
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    left.legend(frameon=False, loc="lower right")
    return figure


def draw_fairness(seasons: Seasons) -> Figure:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    for axes, series in ((left, "favourite"), (right, "spread")):
        for mode, colour in MODES.items():
            points = [(seasons[mode, growth]["mean_wait_s"], seasons[mode, growth][series]) for growth in GROWTHS]
            axes.plot(*zip(*points, strict=True), color=colour, label=mode, marker="o", markersize=4)
            for growth, point in zip(GROWTHS, points, strict=True):
                axes.annotate(str(growth), point, xytext=(3, 4), textcoords="offset points", fontsize=8)
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g} s")
        axes.set_xlabel("Mean wait, for each rating_window_per_s")
        axes.margins(0.1)
    left.set(title="The stronger team's true chance (50% is even)", ylim=(0.5, 0.85))
    left.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    right.set_title("Spread of hidden skill in a match (lower is better)")
    right.set_ylim(bottom=0)
    left.legend(frameon=False, loc="lower right")
    return figure


def run(players: int) -> None:
    seasons = play(players)
    show(seasons)
    plots.use_style()
    plots.save({"performance-ratings": draw_convergence(seasons), "performance-waits": draw_fairness(seasons)}, OUTPUT)
    print(f"\nThe plots are in {OUTPUT}")
