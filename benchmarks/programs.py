"""The tokcat that is timed: this checkout's, or that of an earlier commit."""

import compileall
import io
import os
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

import catalog
from benchmarks.timing import CommandFailed, Run, run


@dataclass(frozen=True)
class Program:
    name: str
    root: Path
    """The folder that holds the package `catalog`."""

    def __call__(self, *arguments: object, worst_status: int = 0) -> Run:
        return self._python("-m", "catalog", *arguments, worst_status=worst_status)

    def prepare(self) -> None:
        """Compile the code, as installing it would, and make sure that it is what will run."""
        for folder in "catalog", "migrations":
            compileall.compile_dir(self.root / folder, quiet=2)
        found = self._python("-c", "import catalog; print(catalog.__file__)").output
        if not Path(os.fsdecode(found).strip()).is_relative_to(self.root):
            raise CommandFailed(f"{self.name} has no package `catalog` that Python would import")

    def _python(self, *arguments: object, worst_status: int = 0) -> Run:
        # Workers inherit the environment, so they import the same code as their parent.
        path = os.pathsep.join(filter(None, [str(self.root), os.environ.get("PYTHONPATH")]))
        return run(sys.executable, "-P", *arguments, worst_status=worst_status, PYTHONPATH=path)


tokcat = Program("this checkout", Path(catalog.__file__).parents[1])


def unpack(revision: str, folder: Path) -> Program:
    """Put a commit's files under `folder`, unless an earlier run has done so."""
    found = _git("rev-parse", "--short", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    commit = found.decode().strip()
    if not (root := folder / commit).exists():
        with tarfile.open(fileobj=io.BytesIO(_git("archive", commit))) as archive:
            archive.extractall(partial := folder / f"{commit}.partial", filter="data")
        partial.rename(root)
    return Program(commit, root)


def _git(*arguments: str) -> bytes:
    try:
        ended = subprocess.run(["git", *arguments], cwd=tokcat.root, capture_output=True)
    except OSError as error:
        raise CommandFailed(f"git cannot be run: {error.strerror}") from error
    if ended.returncode:
        said = ended.stderr.decode(errors="replace").strip()
        raise CommandFailed(f"`git {' '.join(arguments)}` failed: {said}")
    return ended.stdout
