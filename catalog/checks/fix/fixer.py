"""One run of `check --fix` or `--diff` over many models."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from catalog.checks.fix import CannotFix, writing
from catalog.checks.fix.draft import Draft, FileChange
from catalog.checks.fix.ownership import (
    folder_of,
    ignored_by_git,
    places_without_links,
    refuse_linked_folder,
    refuse_links,
)
from catalog.checks.fix.patch import git_filters, joined, patch_of
from catalog.checks.fix.trials import State, Trials, fixed_findings, refuse_harm
from catalog.checks.read_model import read_model
from catalog.core.candidate import ELSEWHERE, Candidate
from catalog.core.model import Diagnostic, Model
from catalog.core.text import storable
from catalog.formats.decode_cache import RecentDecodes
from catalog.formats.model_files import NotAModel
from catalog.records import Finding, HeldBack, Mend, Problem
from catalog.sources import discover

Judge = Callable[[Model], tuple[Diagnostic, ...]]


class Fixer:
    def __init__(self, paths: Sequence[str], *, unsafe: bool, dry: bool, hook: bool) -> None:
        """Prepare a run, and finish the writes that an interrupted run began in these paths."""
        self._places = places_without_links(filter(os.path.lexists, paths))
        self._hook = hook
        self._allowed = ("safe", "unsafe") if unsafe else ("safe",)
        self._dry = dry
        self._cache = RecentDecodes()
        self._readers: dict[str, dict[str, Candidate]] = defaultdict(dict)
        self._patches: dict[str, bytes] = {}
        # A dry run keeps its changes here, so that the next model which reads the same file sees
        # them.
        self._unwritten: dict[str, FileChange] = {}
        self._finished: dict[str, str] = {}
        self.mends: list[Mend] = []
        self.problems: list[Problem] = []
        for candidate in _on_disk(paths):
            self._note_readers(candidate)
            if not dry:
                self._finish(candidate)

    @property
    def patch(self) -> bytes:
        return joined(self._patches.values())

    def git_filters(self) -> tuple[str, ...]:
        return git_filters(self._patches)

    def fix(
        self,
        name: str,
        candidate: Candidate,
        model: Model,
        judge: Judge,
        is_chosen: Callable[[Finding], bool],
    ) -> tuple[Diagnostic, ...]:
        """Apply the fixes of one model's chosen findings, and return the findings that remain."""

        def is_wanted(diagnostic: Diagnostic) -> bool:
            is_allowed = bool(diagnostic.edits) and diagnostic.fixable in self._allowed
            return is_allowed and is_chosen(as_finding(diagnostic))

        def as_finding(diagnostic: Diagnostic) -> Finding:
            return Finding(model=name, **diagnostic.reported())

        if finished := self._finished.pop(candidate.identity, None):
            self.mends.append(Mend(name, (), (), storable(finished), ()))
        state = start = self._start(candidate, model, judge)
        # The rules give no edits for Ollama's layers, but the user should still learn why.
        needs_reason = candidate.in_ollama and any(
            map(is_chosen, map(as_finding, start.diagnostics))
        )
        if not (needs_reason or any(map(is_wanted, start.diagnostics))):
            return start.diagnostics
        try:
            folder = self._folder_of(candidate)
            self._note_siblings_readers(candidate)
            state, refused = Trials(partial(self._check, judge), is_wanted, self._cache).best(start)
            changes = list(state.draft.changes())
            refuse_links(changes, folder)
            if ignored := self._ignored(changes):
                why = f"Git ignores {storable(os.path.relpath(ignored, folder))}"
                refused = [(diagnostic, why) for diagnostic in filter(is_wanted, start.diagnostics)]
                state, changes = start, []
            originals = self._write_or_record(folder, changes)
        except (CannotFix, OSError) as error:
            self._note_problem(candidate, error)
            return start.diagnostics
        fixed = map(as_finding, fixed_findings(start.diagnostics, state.diagnostics))
        self.mends.append(
            Mend(
                model=name,
                findings=tuple(filter(is_chosen, fixed)),
                files=tuple(storable(os.path.relpath(c.new_path, folder)) for c in changes),
                originals=originals and storable(originals),
                held_back=tuple(
                    HeldBack(as_finding(diagnostic), why) for diagnostic, why in refused
                ),
            )
        )
        return state.diagnostics

    def _folder_of(self, candidate: Candidate) -> str:
        folder = folder_of(candidate)
        refuse_linked_folder(folder, self._places)
        return folder

    def _ignored(self, changes: Sequence[FileChange]) -> str | None:
        """In a hook, return a changed file that Git ignores, and so could not show or restore."""
        paths = [path for change in changes for path in (change.path, change.new_path)]
        return ignored_by_git(paths) if self._hook and paths else None

    def _start(self, candidate: Candidate, model: Model, judge: Judge) -> State:
        digests = {file.name: file.sha256 for file in model.files}
        contents = _as_seen_by(candidate, {p: c.after for p, c in self._unwritten.items()})
        if any(file.location in contents for file in candidate.files):
            model = read_model(candidate, self._cache, contents)
        return State(Draft(candidate, digests, contents), judge(model))

    def _check(self, judge: Judge, draft: Draft) -> tuple[Diagnostic, ...]:
        """Return a draft's findings. Raises CannotFix if it harms a model that shares a file."""
        self._cache.take_used()
        earlier = {path: change.after for path, change in self._unwritten.items()}
        for other in self._others_reading(draft):
            with suppress(NotAModel):
                before = read_model(other, self._cache, _as_seen_by(other, earlier)).diagnostics
                after = read_model(
                    other, self._cache, _as_seen_by(other, draft.contents)
                ).diagnostics
                refuse_harm(before, after, f" to {storable(other.path)}")
        try:
            return judge(read_model(draft.candidate, self._cache, draft.contents))
        except NotAModel as error:
            raise CannotFix(f"the edits would leave no readable model: {error}") from None

    def _write_or_record(self, folder: str, changes: list[FileChange]) -> str | None:
        if not self._dry:
            return writing.write(folder, changes) if changes else None
        for change in changes:
            earlier = self._unwritten.get(change.path, change)
            both = change._replace(before=earlier.before)
            self._patches[change.path] = patch_of(both)
            if len(self._readers.get(change.path, ())) > 1:
                self._unwritten[change.path] = both
        return None

    def _finish(self, candidate: Candidate) -> None:
        try:
            folder = self._folder_of(candidate)
        except CannotFix:
            return
        locations = [file.location for file in candidate.files]
        try:
            if self._hook and writing.is_unfinished(folder) and ignored_by_git(locations):
                return
            if kept := writing.finish(folder, locations):
                self._finished[candidate.identity] = kept
        except (CannotFix, OSError) as error:
            self._note_problem(candidate, error)

    def _note_problem(self, candidate: Candidate, error: CannotFix | OSError) -> None:
        cause = f"{error}."
        if isinstance(error, OSError):
            is_cut_short = writing.is_unfinished(folder_of(candidate))
            outcome = "Run again to finish." if is_cut_short else "No file was changed."
            cause = f"{error.strerror}. {outcome}"
        self.problems.append(Problem(storable(candidate.path), storable(cause)))

    def _note_readers(self, candidate: Candidate) -> None:
        for file in candidate.files:
            self._readers[os.path.realpath(file.location)][candidate.identity] = candidate

    def _note_siblings_readers(self, candidate: Candidate) -> None:
        """Find the models that share a config in another folder, even if the user did not name
        them.
        """
        siblings = [file.location for file in candidate.files if file.name.startswith(ELSEWHERE)]
        if siblings:
            for other in _on_disk([os.path.commonpath([candidate.path, *siblings])]):
                self._note_readers(other)

    def _others_reading(self, draft: Draft) -> list[Candidate]:
        readers = {k: v for path in draft.originals for k, v in self._readers.get(path, {}).items()}
        return [other for key, other in readers.items() if key != draft.candidate.identity]


def _as_seen_by(candidate: Candidate, contents: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the new contents, also under the links through which this model reads those files."""
    targets = ((file.location, os.path.realpath(file.location)) for file in candidate.files)
    return {**contents, **{link: contents[real] for link, real in targets if real in contents}}


def _on_disk(paths: Sequence[str]) -> Iterator[Candidate]:
    found = discover([path for path in paths if os.path.lexists(path)])
    return (each for each in found if isinstance(each, Candidate))
