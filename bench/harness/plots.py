"""Three pictures: lobbyd beside its peers, the cost of each action, and how the work divides as it scales out."""

import statistics
from pathlib import Path

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter

from .actions import ACTIONS
from .report import Measured, Results, number
from .scale import NODES, PRIMARIES
from .workloads import PEERS

# Each a strong and a pale one.
CURRENT_COLOURS, EARLIER_COLOURS = ("#2563eb", "#93c5fd"), ("#d97706", "#fcd34d")
PEER_COLOUR = "#9ca3af"
# The workload, its figure, and which way is better.
PANELS = [
    ("world", "deliveries/s", "higher"),
    ("rooms", "sends/s", "higher"),
    ("mix", "players", "higher"),
    ("calm", "p99 ms", "lower"),
    ("quiet", "p99 ms", "lower"),
    ("idle", "KiB", "lower"),
    ("rest-channels-100000", "cores", "lower"),
    ("rest-rooms-100000", "cores", "lower"),
    ("rest-waiting-5000", "cores", "lower"),
]


def colours(label: str) -> tuple[str, str]:
    return CURRENT_COLOURS if label == "lobbyd" else (PEER_COLOUR, PEER_COLOUR) if label in PEERS else EARLIER_COLOURS


def annotate(axes: Axes, text: str, x: float, y: float) -> None:
    axes.annotate(text, (x, y), xytext=(4, 0), textcoords="offset points", va="center", fontsize=8)


def draw_servers(results: Results) -> Figure:
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    for axes, (workload, unit, better) in zip(figure.subplots(3, 3).flat, PANELS, strict=True):
        axes.set_visible(workload in results)
        written = EngFormatter(sep="") if better == "higher" else number
        for row, (label, figures) in enumerate(results.get(workload, {}).items()):
            values = figures[unit]
            median = statistics.median(values)
            spread = [[median - min(values)], [max(values) - median]] if len(values) > 1 else None
            axes.barh(label, median, xerr=spread, color=colours(label)[0])
            annotate(axes, written(float(f"{median:.3g}")), max(values), row)
        axes.set_title(f"{workload}: {unit} ({better} is better)", fontsize=9)
        axes.set_xticks([])
        axes.margins(x=0.18)
        axes.invert_yaxis()
    return figure


def draw_actions(measured: Measured) -> Figure:
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    axes, height, legend = figure.subplots(), 0.8 / len(measured), list[Patch]()
    for nth, (label, figures) in enumerate(measured.items()):
        strong, pale = colours(label)
        legend += [Patch(color=strong, label=f"{label}: node"), Patch(color=pale, label=f"{label}: Redis")]
        for row, action in enumerate(ACTIONS):
            total, node = (statistics.median(figures[f"{action}: {part}"]) for part in ("µs", "node's µs"))
            y = row - 0.4 + (nth + 0.5) * height
            axes.barh(y, [node, total - node], height, left=[0, node], color=[strong, pale])
            annotate(axes, number(total), total, y)
    axes.set_yticks(range(len(ACTIONS)), list(ACTIONS))
    axes.set_title("CPU time of one action in µs, with 32 players acting at once (lower is better)")
    axes.set_xticks([])
    axes.invert_yaxis()
    axes.legend(handles=legend, loc="center right", frameon=False)
    return figure


def draw_scale(results: Results) -> Figure:
    figure = Figure(figsize=(10, 2.4), layout="constrained")
    figure.suptitle("The CPU time of each under a fixed load, where a single one uses 1")
    panels = [("nodes", "Nodes", NODES), ("primaries", "Redis primaries", PRIMARIES)]
    for axes, (workload, title, counts) in zip(figure.subplots(1, 2), panels, strict=True):
        figures = results.get(workload, {}).get("lobbyd")
        for row, count in enumerate(counts if figures else ()):
            total = 0.0
            for nth in range(1, count + 1):
                share = statistics.median(results[workload]["lobbyd"][f"{count}: share {nth}"])
                bar = axes.barh(str(count), share, left=total, color=CURRENT_COLOURS[0], edgecolor="white")
                axes.bar_label(bar, [f"{share:.2f}"], label_type="center", color="white", fontsize=8)
                total += share
            if count > 1:
                annotate(axes, f"{total:.2f} in all", total, row)
        axes.set_title(title, fontsize=9)
        axes.set_xticks([])
        axes.margins(x=0.18)
        axes.invert_yaxis()
    return figure


def use_style() -> None:
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lobbyd", "font.size": 9})
    rcParams.update({"axes.spines.top": False, "axes.spines.right": False, "axes.spines.bottom": False})


def save(figures: dict[str, Figure], folder: Path) -> None:
    for name, figure in figures.items():
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None, "Creator": None})


def draw(results: Results, folder: Path) -> None:
    use_style()
    figures = {"performance": draw_servers(results), "performance-scale": draw_scale(results)}
    if "actions" in results:
        figures["performance-actions"] = draw_actions(results["actions"])
    save(figures, folder)
