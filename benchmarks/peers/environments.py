"""The peers' own environments, made on first use so that they never touch graphfield's."""

import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
CONDA_PACKAGES = ("r-tmb", "r-rcppeigen", "cxx-compiler", "make")
TEMPLATE = HERE / "entrants" / "field.cpp"
COMPILED = ROOT / ".venv-peers-r" / "template"


class Unavailable(Exception):
    """An environment cannot be made on this machine."""


def own() -> list[str]:
    """The command that runs Python with graphfield installed."""
    return [sys.executable]


def python() -> list[str]:
    """The command that runs Python with the peers installed."""
    folder, requirements = ROOT / ".venv-peers", HERE / "requirements.txt"
    interpreter = str(folder / "bin" / "python")
    _install(
        folder,
        requirements.read_text(),
        [sys.executable, "-m", "venv", str(folder)],
        [interpreter, "-m", "pip", "install", "--quiet", "--requirement", str(requirements)],
    )
    return [interpreter]


def r() -> list[str]:
    """The command that runs an R script with TMB, from conda-forge, and our template compiled."""
    folder, micromamba = ROOT / ".venv-peers-r", shutil.which("micromamba")
    if micromamba is None:
        raise Unavailable("needs micromamba")
    create = [micromamba, "create", "--yes", "--quiet", "--prefix", str(folder)]
    channel = ["--override-channels", "--channel", "conda-forge"]
    _install(folder, " ".join(CONDA_PACKAGES), [*create, *channel, *CONDA_PACKAGES])
    rscript = [micromamba, "run", "--prefix", str(folder), "Rscript"]
    COMPILED.mkdir(exist_ok=True)
    build = [*rscript, str(TEMPLATE.with_name("compile.R")), str(TEMPLATE), str(COMPILED)]
    _install(COMPILED, TEMPLATE.read_text(), build)
    return rscript


def _install(folder: Path, contents: str, *commands: list[str]) -> None:
    """Run the commands, unless the folder was already made with these contents."""
    stamp = folder / "installed.txt"
    if stamp.exists() and stamp.read_text() == contents:
        return
    print(f"Installing into {folder.name}", file=sys.stderr)
    for command in commands:
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            raise Unavailable(f"{folder.name} could not be installed")
    stamp.write_text(contents)
