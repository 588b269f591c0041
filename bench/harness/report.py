"""Prints a workload's figures, and finds those that have got worse."""

import statistics
from fnmatch import fnmatchcase

# By server and figure: one value for each round.
Measured = dict[str, dict[str, list[float]]]
# By workload.
Results = dict[str, Measured]


def ratios(ours: list[float], theirs: list[float]) -> list[float]:
    """Round by round, since the machine's speed changes less within a round than between rounds. Sorted."""
    return sorted(one / other for one, other in zip(ours, theirs, strict=False) if other > 0)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def show(workload: str, measured: Measured, seconds: float) -> None:
    print(f"\n{workload} ({seconds:.0f} s)")
    for figure in dict.fromkeys(figure for figures in measured.values() for figure in figures):
        for label, figures in measured.items():
            if not (values := figures.get(figure)):
                continue
            spread = f"({number(min(values))} to {number(max(values))})" if len(values) > 1 else ""
            over = ratios(measured.get("lobbyd", {}).get(figure, []), values) if label != "lobbyd" else []
            ratio = f"lobbyd: {statistics.median(over):.2f} ×" if over else ""
            line = f"  {figure:40} {label:9} {number(statistics.median(values)):>11} {spread:26} {ratio}"
            print(line.rstrip(), flush=True)


def worse(measured: Measured, earlier: str, tolerances: dict[str, float]) -> dict[str, float]:
    """The median ratios that are beyond their tolerance, where three rounds in four were worse too."""
    found = {}
    for figure, values in measured["lobbyd"].items():
        limits = [limit for pattern, limit in tolerances.items() if fnmatchcase(figure, pattern)]
        over = ratios(values, measured[earlier].get(figure, []))
        if limits and over and statistics.median(over) > limits[0] and over[len(over) // 4] > 1:
            found[figure] = statistics.median(over)
    return found
