"""Decides which findings count, from the options, the settings and the baseline."""

import os
import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase

from catalog.checks.project.baseline import Accepted, Baseline
from catalog.checks.project.checkout import CheckedModel, path_from
from catalog.checks.project.settings import ProjectSettings
from catalog.core.model import NOT_CHECKED
from catalog.records import Finding


class Selection:
    """As in ruff, `select` replaces the settings' choice of rules, and `ignore` narrows it."""

    def __init__(
        self,
        settings: ProjectSettings,
        select: list[str],
        ignore: list[str],
        baseline: Baseline | None,
    ) -> None:
        self._settings = settings
        self.select = select or settings.select
        self._ignore = ignore if select else ignore + settings.ignore
        self._baseline = baseline
        # Settings may have a glob for each model, so a model meets only those that can end as it
        # does.
        self._globs_by_end: dict[str | None, list[tuple[str, list[str]]]] = {}
        for glob, words in settings.per_model_ignores.items():
            glob = glob.replace(os.sep, "/")
            self._globs_by_end.setdefault(_fixed_end(glob), []).append((glob, words))

    def looks_for(self, found: Finding | Accepted) -> bool:
        # A model that was not checked is reported whatever is selected, unless that is ignored.
        is_gap = (found.rule, found.severity) == (NOT_CHECKED, "error")
        is_selected = is_gap or not self.select or _is_in(found, self.select)
        return is_selected and not _is_in(found, self._ignore)

    def chosen(self, origin: CheckedModel, found: Iterable[Finding]) -> list[Finding]:
        """Return those of one model's findings that are selected and not ignored."""
        ignored = self.ignored_for(origin)
        return [each for each in found if self.looks_for(each) and not _is_in(each, ignored)]

    def ignored_for(self, origin: CheckedModel) -> list[str]:
        """Return the rules and severities that are ignored for one model."""
        if not self._globs_by_end:
            return [*self._ignore]
        path = path_from(self._settings.folder, origin.path)
        paths = [path, posixpath.splitext(path)[0]] if os.path.isfile(origin.path) else [path]
        names = (*paths, origin.name, origin.path.replace(os.sep, "/"))
        ends = dict.fromkeys([None, *map(posixpath.basename, names)])
        by_glob = (each for end in ends for each in self._globs_by_end.get(end, ()))
        own = (word for glob, words in by_glob if _matches(glob, origin, paths) for word in words)
        return [*self._ignore, *own]

    def not_accepted(self, origin: CheckedModel, chosen: list[Finding]) -> list[Finding]:
        return self._baseline.not_accepted(origin, chosen) if self._baseline and chosen else chosen

    def reports(self, origin: CheckedModel, found: list[Finding], one: Finding) -> bool:
        """Return whether a finding would be reported, even one that appears only after a fix."""
        chosen = self.chosen(origin, found if one in found else [one])
        return one in self.not_accepted(origin, chosen)


def _fixed_end(glob: str) -> str | None:
    """Return the last part of every path that a glob matches, or None if it has a wildcard."""
    is_relative = glob.startswith(("./", "../"))
    end = posixpath.basename(posixpath.normpath(glob) if is_relative else glob.rstrip("/"))
    return end if set("*?[]").isdisjoint(end) else None


def _matches(glob: str, origin: CheckedModel, paths: list[str]) -> bool:
    """Return whether a glob names the model, which has these paths from the settings' folder.

    The name of a model on disk depends on the target, so the glob may match any end of its path.
    """
    if glob.startswith(("./", "../")):
        return any(fnmatchcase(each, posixpath.normpath(glob)) for each in paths)
    names = [*paths, origin.name] if origin.is_stored else paths
    if os.path.isabs(glob):
        names = [origin.path.replace(os.sep, "/")]
    glob = glob.rstrip("/")
    return any(fnmatchcase(name, glob) for name in names) or any(
        fnmatchcase(each, f"*/{glob}") for each in paths
    )


def _is_in(found: Finding | Accepted, words: list[str]) -> bool:
    return found.rule in words or found.severity in words
