"""Runs the chosen workloads, prints their figures, and draws all that have been measured."""

import argparse
import json
import os
import resource
import signal
import sys
import time
import traceback
from pathlib import Path

from . import builds, plots, report
from .builds import OUTPUT
from .processes import SECOND_CORE
from .report import Measured, Results
from .workloads import BUILDS, EARLIER, PEERS, SHORT, WORKLOADS, Contender


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__, epilog=f"Workloads: {', '.join(WORKLOADS)}")
    parser.add_argument("--against", metavar="COMMIT", help="an earlier commit, or its program, to run by turns")
    parser.add_argument("--binary", type=Path, metavar="PROGRAM", help="a lobbyd to run in place of a release build")
    parser.add_argument("--short", action="store_true", help="run the hot paths, and fail if one got slower")
    parser.add_argument("--workloads", nargs="*", choices=WORKLOADS, metavar="NAME", help="with no name, only draw")
    parser.add_argument("--servers", nargs="+", choices=[*BUILDS, *PEERS], default=[*BUILDS, *PEERS])
    parser.add_argument("--rounds", type=int, help="the median counts; each workload has its own default")
    args = parser.parse_args()
    if args.short and not args.against:
        parser.error("--short needs --against")
    if args.short and not set(args.workloads or []) <= set(SHORT):
        parser.error(f"the workloads of --short are {', '.join(SHORT)}")
    if args.binary and not args.binary.is_file():
        parser.error(f"{args.binary} is not a file")
    if args.rounds is not None and args.rounds < 1:
        parser.error("--rounds must be at least 1")
    return args


def find_contenders(args: argparse.Namespace) -> dict[str, Contender]:
    """By role. Builds what is missing."""
    contenders = {}
    if args.against:
        label, program = builds.earlier(args.against)
        contenders[EARLIER] = Contender(label, "lobbyd", program)
    program = args.binary.resolve() if args.binary else builds.current()
    contenders |= {name: Contender(name, name, program) for name in ("lobbyd", *PEERS)}
    roles = BUILDS if args.short else args.servers
    return {role: contender for role, contender in contenders.items() if role in roles}


def measure(name: str, contenders: dict[str, Contender], rounds: int | None) -> Measured:
    workload, began = WORKLOADS[name], time.monotonic()
    chosen = [contenders[role] for role in workload.roles if role in contenders]
    measured: Measured = {contender.label: {} for contender in chosen}
    for contender, figures in workload.run(chosen, rounds or workload.rounds):
        for figure, value in figures.items():
            measured[contender.label].setdefault(figure, []).append(value)
    report.show(name, measured, time.monotonic() - began)
    return measured


def run_short(names: list[str], contenders: dict[str, Contender], rounds: int | None) -> bool:
    """A figure counts as worse only if a second run of its workload agrees."""
    earlier, lines = contenders[EARLIER].label, list[str]()
    for name in names:
        if first := report.worse(measure(name, contenders, rounds), earlier, SHORT[name]):
            second = report.worse(measure(name, contenders, rounds), earlier, SHORT[name])
            lines += (f"  {name}, {it}: {first[it]:.2f} ×, then {second[it]:.2f} ×" for it in first if it in second)
    verdict = f"Slower or larger than {earlier}:" if lines else f"Nothing is slower than {earlier} beyond the noise."
    print("", verdict, *lines, sep="\n")
    return not lines


def run_full(names: list[str], contenders: dict[str, Contender], rounds: int | None) -> bool:
    """Saves after each workload, and goes on after one that fails."""
    record, failed = OUTPUT / "results.json", []
    results: Results = json.loads(record.read_text()) if record.exists() else {}
    for name in names:
        try:
            if measured := measure(name, contenders, rounds):
                results[name] = measured
                record.write_text(json.dumps(results, indent=1))
        except Exception:
            traceback.print_exc()
            failed.append(name)
    plots.draw(results, OUTPUT)
    print(f"\nThe figures and the plots are in {OUTPUT}")
    if failed:
        print(f"These failed: {', '.join(failed)}")
    return not failed


def main() -> bool:
    args = parse_arguments()
    OUTPUT.mkdir(parents=True, exist_ok=True)
    for log in OUTPUT.glob("*.log"):
        log.unlink()
    names = list(SHORT if args.short else WORKLOADS) if args.workloads is None else args.workloads
    contenders = find_contenders(args) if names or args.short else {}
    # The servers have sessions of their own, so only unwinding ends them.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    os.sched_setaffinity(0, {SECOND_CORE})
    return (run_short if args.short else run_full)(names, contenders, args.rounds)


sys.exit(0 if main() else 1)
