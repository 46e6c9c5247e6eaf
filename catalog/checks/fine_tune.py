"""A model beside the one that it was made from, with the facts that several rules need.

Stored models that are alike are judged once. A rule that reads more of the fine-tune than is read
here must add that to `queries/check/alike.py`.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from catalog.core.model import Cause, Model
from catalog.core.tokenizer import APPENDED, Role
from catalog.core.wording import shown
from catalog.loaders.configs.adapter import Adapter
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.reserved import is_reserved
from catalog.loaders.token_facts import TokenFacts


class IdChanges(NamedTuple):
    """What became of the base's tokens, in order of their ids there."""

    moved: Sequence[tuple[int, int, str]] = ()
    """The old id, the new id and the token."""
    gone: Sequence[tuple[int, str, str | None]] = ()
    """The id, the token, and the new token that has the id now, if any."""


class PipelineChange(NamedTuple):
    """One difference in how the two models turn text into ids, or ids into text."""

    kind: str
    """`step` for a step that one loader ends up with, or else the section of `diff`."""
    key: str
    old: Any
    new: Any
    loader: str | None = None


class Side(TokenFacts):
    """One of the two models, as far as a stored model tells."""

    def __init__(self, model: Model) -> None:
        is_broken = any(f.kind == "generation_config" and f.problem for f in model.files)
        super().__init__(model.tokenizer, model.files, knows_stop_ids=not is_broken)
        self.files = model.files
        self.diagnostics = model.diagnostics
        # A model's own roles, such as `image`, are compared too.
        self.roles = {role.role: role for role in self.tokenizer.roles if role.role != "additional"}

    @cached_property
    def causes(self) -> frozenset[Cause]:
        """What its own errors and warnings account for. Only their rules and keys are stored."""
        grave = [found for found in self.diagnostics if found.severity != "info"]
        return frozenset(
            cause
            for found in grave
            for cause in (Cause("rule", found.rule), Cause("key", found.key))
        )

    def is_placeholder(self, token: str, token_id: int) -> bool:
        """Return whether a token is only reserved, so that its row was never trained."""
        return bool(is_reserved(token)) and not self.jobs.has_job(token, token_id)


@dataclass(frozen=True, kw_only=True)
class FineTune:
    tuned: Side
    base: Side
    base_name: str
    changes: IdChanges
    pipeline_changes: Sequence[PipelineChange] = ()
    why_pipeline_not_compared: str | None = None
    are_templates_known: bool = False
    adapter: Adapter | None = None
    has_closed_weights: bool = False
    """Whether the adapter has, or may have, weights in a pickle, which is never opened."""
    why_no_base: str | None = None
    """If set, neither model was loaded and both sides are empty."""

    @property
    def the_base(self) -> str:
        return f"the base ({shown(self.base_name)})"

    @property
    def unless_trained_so(self) -> str:
        """The opening words of advice that only the model's maker can weigh."""
        if self.tuned.tokenizer.is_gguf:
            return "convert the model again, or else "
        return "none is needed if the model was trained that way; otherwise "

    @cached_property
    def changed_ids(self) -> frozenset[int]:
        """The base's ids that no longer mean what they did."""
        return frozenset(change[0] for change in (*self.changes.moved, *self.changes.gone))

    @property
    def saved_rows(self) -> int | None:
        """The rows of an embedding that is seen in the fine-tune's own weights."""
        source = self.tuned.tokenizer.embedding_rows_source
        in_weights = any(f.name == source and f.kind == "safetensors" for f in self.tuned.files)
        return self.tuned.tokenizer.embedding_rows if in_weights else None

    @cached_property
    def past_base(self) -> Mapping[int, str]:
        """The tokens that the base has no row for, without those that are another fault."""
        tokenizer, rows = self.tuned.tokenizer, self.base.tokenizer.embedding_rows
        if not rows:
            return {}
        tokens: dict[int, str] = {}
        if (vocabulary := tokenizer.vocabulary) and vocabulary.end > rows:
            first = bisect_left(vocabulary.ids, rows)
            tokens.update(zip(vocabulary.ids[first:], vocabulary.tokens[first:], strict=True))
        tokens |= {i: token for i, token in self.tuned.listed_tokens.items() if i >= rows}

        roles = self.tuned.roles.values()
        new_roles = {role.id for role in roles if role.token != self.base.role_token(role.role)}
        not_new: set[int | None] = {new_id for _, new_id, _ in self.changes.moved}
        not_new |= {i for i in tokens.keys() - new_roles if self.base.token_at(i) == tokens[i]}
        if Cause("rule", "role-token-missing") in self.tuned.causes:
            not_new |= {role.id for role in roles if role.id_source == APPENDED}
        own_rows = tokenizer.embedding_rows
        if own_rows and Cause("rule", "id-out-of-range") in self.tuned.causes:
            not_new |= {i for i in tokens if i >= own_rows}
        return {i: tokens[i] for i in sorted(tokens) if i not in not_new}

    @cached_property
    def rowless(self) -> Mapping[int, str]:
        """The tokens of `past_base` for which the adapter is not known to bring a row."""
        if not self.adapter or self.saved_rows or self.adapter.embedding_key:
            return {}
        return {i: t for i, t in self.past_base.items() if i not in self.adapter.trained_ids}

    @property
    def inherited_stop_ids(self) -> ConfigIds | None:
        """The base's stop ids, if this is an adapter that generates and has none in force."""
        inherits = self.adapter and self.adapter.generates and not self.tuned.stop_ids
        return self.base.stop_ids if inherits else None

    @cached_property
    def unheeded_eos(self) -> int | None:
        """The id of an adapter's new eos, if its base does not stop there."""
        stop, eos = self.inherited_stop_ids, self.changed_roles.get("eos")
        return eos.id if stop and eos and eos.id not in stop.ids else None

    @cached_property
    def changed_roles(self) -> Mapping[str, Role]:
        """The base's roles that went to another token or to none, unless that is another fault."""
        return {
            name: new
            for name, old in self.base.roles.items()
            if old.token
            and old.id not in self.changed_ids
            and (new := self.tuned.roles.get(name))
            and (new.token or new.status == "none")
            and new.token != old.token
            and (new.id is None or new.id != old.id)
            and new.id not in self.rowless
            and self.tuned.causes.isdisjoint(
                Cause("key", f"{name}_token{end}") for end in ("", "_id")
            )
        }
