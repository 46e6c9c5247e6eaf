"""Which tokens have a job, and which reserved ones have none. A stored model tells all of it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any

from catalog.core.documents import File
from catalog.core.lazy import cached_property
from catalog.core.model import FileFacts
from catalog.core.tokenizer import APPENDED, WRAPPING, Tokenizer
from catalog.core.vocabulary import Vocabulary
from catalog.core.vocabulary_cache import once_per_vocabulary
from catalog.loaders.configs.ids import ids_in

# No file marks a token as reserved, so this goes by the names that their makers give them.
is_reserved = re.compile(
    r"""[<\[] [|｜]? (?:
        [^\s<>]{0,20}? (?:reserved|unused|place.?holder) [^\s<>]{0,40}
      | (?:extra|special|control|dummy|pad|unk) (?:_?token)? _? \d+
      | pad | padding | finetune_right_pad_id
    ) [|｜]? [>\]]
    | madeupword\d+""",
    re.IGNORECASE | re.VERBOSE,
).fullmatch
# The tokenizer's own config lists every special token, so a mention there is not yet a job.
_NAMING_KINDS = ("model_config", "generation_config", "processor_config", "adapter_config")
_CONFIG_KINDS = ("tokenizer_config", *_NAMING_KINDS)


class TokenJobs:
    """A token has a job if a role, a config or a chat template uses it, or encoding adds it."""

    def __init__(self, tokenizer: Tokenizer, files: Iterable[File | FileFacts]) -> None:
        self._tokenizer = tokenizer
        self._roles_by_id: dict[int | None, set[str]] = {}
        self._configs: list[Mapping[str, Any]] = []
        # Being listed as special is no job, but a token that loading appends has no row of its own.
        for role in tokenizer.roles:
            if role.id_source == APPENDED:
                self._give("appended", role.id)
            elif role.role != "additional":
                self._give(role.role, role.id)
        for declared in tokenizer.declared_ids:
            self._give(declared.role, declared.id)
        for spec in (tokenizer.specs or {}).values():
            match spec.get(WRAPPING):
                case [[*before], [*after]]:
                    self._give(WRAPPING, *before, *after)
        for file in (file for file in files if file.kind in _CONFIG_KINDS):
            values = _values_of(file)
            for claim in ids_in(file.name, values):
                self._give(claim.role, *(() if claim.only_forbids else claim.ids))
            if file.kind in _NAMING_KINDS:
                self._configs.append(values)

    def has_job(self, token: str, token_id: int, *but_for: str) -> bool:
        """Return whether the token has a job other than these roles."""
        roles = self._roles_by_id.get(token_id, set())
        if roles.difference(but_for) or any(token in t.text for t in self._tokenizer.templates):
            return True
        # A config that repeats the token of one of these roles gives it no further job.
        return not roles and any(token in config for config in self._config_texts)

    @cached_property
    def _config_texts(self) -> list[str]:
        return [json.dumps(values, ensure_ascii=False) for values in self._configs]

    def is_free(self, token: str, token_id: int, *but_for: str) -> bool:
        """Return whether the token has no other job, and is not known to lack an embedding row."""
        has_row = token_id < (self._tokenizer.embedding_rows or 2**63)
        return has_row and not self.has_job(token, token_id, *but_for)

    def unused_tokens(self) -> Iterator[tuple[str, int]]:
        """Yield the reserved tokens that are free, each with its id, the added ones first."""
        seen = set()
        for token, token_id in _reserved(self._tokenizer):
            if token_id not in seen and self.is_free(token, token_id):
                seen.add(token_id)
                yield token, token_id

    def _give(self, role: str, *ids: int | None) -> None:
        for token_id in ids:
            self._roles_by_id.setdefault(token_id, set()).add(role)


def _values_of(file: File | FileFacts) -> Mapping[str, Any]:
    if isinstance(file, FileFacts):
        return {key: json.loads(text) for key, text in file.settings}
    return file.document.values if file.document else {}


def _reserved(tokenizer: Tokenizer) -> Iterator[tuple[str, int]]:
    yield from ((t.token, t.id) for t in tokenizer.listed if is_reserved(t.token))
    if tokenizer.vocabulary:
        yield from _reserved_in(tokenizer.vocabulary)


@once_per_vocabulary
def _reserved_in(vocabulary: Vocabulary) -> list[tuple[str, int]]:
    # A prefix is matched exactly, so each spelling of fairseq's filler is found first. That search
    # is slow, and few vocabularies need it.
    is_filled = b"madeupword" in vocabulary.text.lower()
    fillers = set(re.findall(rb"(?i)madeupword", vocabulary.text) if is_filled else ())
    likely = sorted(vocabulary.starting_with(b"<", b"[", *fillers), key=itemgetter(1, 0))
    return [(token, token_id) for token, token_id in likely if is_reserved(token)]
