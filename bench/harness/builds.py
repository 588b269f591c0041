"""The lobbyd programs to measure, and the settings that each of them knows."""

import functools
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
OUTPUT = ROOT / "target/bench"
BUILDS = OUTPUT / "builds"
SETTINGS: dict[str, object] = {
    f"{section}__{key}": str(value).lower() if isinstance(value, bool) else value
    for section, table in tomllib.loads((ROOT / "bench/lobbyd.toml").read_text()).items()
    for key, value in table.items()
}


def compile_release(source: Path, target: Path) -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked", "--target-dir", target], cwd=source, check=True)
    return target / "release/lobbyd"


def current() -> Path:
    return compile_release(ROOT, ROOT / "target")


def earlier(name: str) -> tuple[str, Path]:
    """A label and a program, for the path of a program or the name of a commit. A commit is built only once."""
    if (path := Path(name)).is_file():
        return "earlier" if path.name == "lobbyd" else path.name, path.resolve()
    words = ["git", "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"]
    if not (commit := subprocess.run(words, cwd=ROOT, stdout=subprocess.PIPE, text=True).stdout.strip()):
        sys.exit(f"{name} is neither a file nor a commit")
    if not (program := BUILDS / commit).exists():
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
        with tempfile.TemporaryDirectory() as source:
            # Files get the present time, or cargo could take an earlier build for this one.
            subprocess.run(["tar", "--extract", "--touch"], cwd=source, input=archive, check=True)
            built = compile_release(Path(source), BUILDS / "target")
        Path(shutil.copy(built, BUILDS / "partial")).rename(program)
    return commit[:7], program


def as_variables(settings: dict[str, object]) -> list[str]:
    return [f"LOBBYD_{key.upper()}={value}" for key, value in settings.items()]


@functools.cache
def known_settings(program: Path) -> dict[str, object]:
    """`lobbyd token` reads the settings as a node does, and names the settings and sections that it does not know."""
    settings = dict(SETTINGS)
    while True:
        words = ["env", *as_variables(settings), str(program), "token", "--user", "anybody"]
        if (run := subprocess.run(words, capture_output=True, text=True)).returncode == 0:
            return settings
        unknown = run.stderr.partition("unknown setting: ")[2].strip()
        names = set(unknown.replace(".", "__").split(", "))
        kept = {key: value for key, value in settings.items() if not names & {key, key.partition("__")[0]}}
        if kept == settings:
            sys.exit(f"{program} refuses the settings: {run.stderr}")
        settings = kept
        print(f"{program.name} runs without {unknown}", file=sys.stderr)
