"""Two models, with each comparison between them made once and only if it is asked for."""

from collections.abc import Iterator
from functools import cached_property
from typing import get_args

from catalog.compare.changes import is_as_written, stated_changes, unreadable_files
from catalog.compare.ids import IdComparison, TokenChanges, compare_ids, token_changes
from catalog.compare.specs import Difference, SpecComparison, compare_specs
from catalog.compare.templates import knows_its_templates, template_diffs
from catalog.compare.tokens_by_id import TokensById
from catalog.core.columns import specs_text
from catalog.core.model import Model
from catalog.core.tokenizer import LOADERS, WRAPPING
from catalog.records import Change, Section, TemplateDiff

_AS_LOADED = "those that are loaded"


class ModelPair:
    """`diff`, `compat`, `check --base`, the probes and the log all read their answers from this."""

    def __init__(self, a: Model, b: Model) -> None:
        self.a, self.b = a, b

    @cached_property
    def tokens_by_id(self) -> tuple[TokensById, TokensById]:
        return TokensById.of(self.a.tokenizer), TokensById.of(self.b.tokenizer)

    @cached_property
    def ids(self) -> IdComparison:
        return compare_ids(*self.tokens_by_id)

    @cached_property
    def tokens(self) -> TokenChanges:
        return token_changes(*self.tokens_by_id)

    @cached_property
    def specs(self) -> SpecComparison:
        """How the loaders differ, apart from the added tokens that only one model has."""
        specs = compare_specs(specs_text(self.a.tokenizer), specs_text(self.b.tokenizer))
        return specs.without_tokens(self.ids.own_added)

    @cached_property
    def stated_changes(self) -> tuple[Change, ...]:
        """The differences in what the files state, whether or not a loader obeys it."""
        return tuple(stated_changes(self.a, self.b, self.ids.reflagged))

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        """The stated differences and those that only the loaders show, in order of section."""
        if self.has_unreadable_files:
            # The other differences may only be the defaults that have taken those files' place.
            every = tuple(filter(is_as_written, self.stated_changes))
        else:
            every = (*self.stated_changes, *self._loader_changes())
        return tuple(sorted(every, key=lambda change: get_args(Section).index(change.section)))

    @property
    def has_unreadable_files(self) -> bool:
        return bool(unreadable_files(self.a) or unreadable_files(self.b))

    @property
    def are_templates_known(self) -> bool:
        return knows_its_templates(self.a) and knows_its_templates(self.b)

    @cached_property
    def templates(self) -> tuple[TemplateDiff, ...]:
        """The chat templates that differ. There are none unless those of both are known."""
        if not self.are_templates_known:
            return ()
        return tuple(template_diffs(self.a.tokenizer, self.b.tokenizer))

    def _spec_differences(self) -> Iterator[Difference]:
        """A single file's spec is relative to what is loaded, so equal files may differ in it."""
        in_a, in_b = ({(f.name, f.sha256) for f in m.files if f.sha256} for m in (self.a, self.b))
        equal_files = {name for name, _ in in_a & in_b}
        for each in self.specs.differences:
            if each.loader in LOADERS or each.key not in ("tokens", "merges"):
                yield each
            elif each.loader not in equal_files:
                yield each._replace(a=each.a or _AS_LOADED, b=each.b or _AS_LOADED)

    def _loader_changes(self) -> Iterator[Change]:
        """Yield the differences between the specs that no saved step or setting shows already."""
        shown = {c.key for c in self.stated_changes if c.section in ("pipeline", "settings")}
        if not shown.isdisjoint(("post_processor", "adds_bos", "adds_eos")):
            shown.add(WRAPPING)
        by_key: dict[str, list[Difference]] = {}
        for each in self._spec_differences():
            if shown.isdisjoint((each.key, f"tokenizer.{each.key.partition('.')[0]}")):
                by_key.setdefault(each.key, []).append(each)
        for key, found in by_key.items():
            first = found[0]
            alike = [each.loader for each in found if (each.a, each.b) == (first.a, first.b)]
            where = "" if len(alike) == len(self.specs.loaders) else f" in {', '.join(alike)}"
            yield Change("pipeline", key + where, first.a, first.b)
