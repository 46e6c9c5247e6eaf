"""The frozen results that the Python API returns. Their fields are the JSON output's too.

Wherever a field is None, the fact is unknown or there is no such thing; it is never a guess.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal, Self

from catalog.core import chat, choices, tokenizer
from catalog.core.choices import RoleSource, SharedBy
from catalog.core.dataset import Shape
from catalog.core.frames import records_frame
from catalog.core.record import Record
from catalog.core.training import TrainedBy

# These are public here, and defined in `core` because the layers below use them too.
Role = tokenizer.Role
DeclaredId = tokenizer.DeclaredId
StopToken = tokenizer.StopToken
Status = tokenizer.Status
Handling = chat.Handling
Use = choices.Use
EngineName = choices.EngineName
EngineChoice = choices.EngineChoice

Answer = Literal["yes", "no", "unknown"]
DiffVerdict = Literal["identical", "same-ids", "extended", "different-ids", "unknown"]
EventKind = Literal["added", "changed", "moved", "removed"]
Section = Literal["roles", "flags", "merges", "pipeline", "sizes", "settings", "declared_ids"]


@dataclass(frozen=True, slots=True, repr=False)
class Problem(Record):
    """A file or source that could not be read."""

    path: str
    cause: str
    model: str | None = None
    spare: bool = False
    """Whether the model can do without the file, as it can without weights."""


@dataclass(frozen=True, slots=True, repr=False)
class Event(Record):
    """A line of the log, and a row of the `history` view."""

    model: str
    time: str | None
    change: EventKind
    summary: str
    path: str
    revision: str | None
    previous: str | None
    """The name of the version before it, if that is kept."""
    position: int


@dataclass(frozen=True, slots=True, repr=False)
class IngestReport(Record):
    """What an ingest did. `models`, `errors` and `warnings` count the whole catalog."""

    added: int
    changed: int
    unchanged: int
    removed: int
    refused: int
    """How many of the problems are not about spare files."""
    stale: int
    gone: int
    """How many models under the sources have lost their files, and were not pruned."""
    problems: tuple[Problem, ...]
    models: int
    errors: int
    warnings: int
    moved: int = 0
    changes: tuple[Event, ...] = ()
    """The first 10,000 log lines of this ingest, except those that only add a model."""


@dataclass(frozen=True, slots=True, repr=False)
class Model(Record):
    """A row of the `models` view."""

    name: str
    path: str
    revision: str | None
    stale: bool
    tokenizer_class: str | None
    model_type: str | None
    vocabulary: str | None
    vocab_size: int | None
    embedding_rows: int | None
    embedding_rows_source: str | None
    model_max_length: int | None
    pad_token: str | None
    pad_id: int | None
    eos_token: str | None
    eos_id: int | None
    bos_token: str | None
    bos_id: int | None
    unk_token: str | None
    unk_id: int | None
    pad_status: Status
    eos_status: Status
    bos_status: Status
    unk_status: Status
    loaded_class: str | None
    padding_side: str | None
    base_model: str | None
    vocabulary_source: str | None
    why_incomplete: str | None


@dataclass(frozen=True, slots=True, repr=False)
class Token(Record):
    """A row of the `tokens` view."""

    model: str
    id: int
    token: str
    added: bool
    special: bool | None
    lstrip: bool | None
    rstrip: bool | None
    normalized: bool | None
    single_word: bool | None
    source: str
    written_id: int | None


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class DecodedToken(Token):
    """A token with the text that it stands for, such as " the" for `Ġthe`.

    It equals the Token without its text, so that the hits of two searches can be compared.
    """

    text: str
    """A part of a character is U+FFFD."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Token) and _token_values(self) == _token_values(other)

    def __hash__(self) -> int:
        return hash(_token_values(self))


_token_values = attrgetter(*Token.__slots__)


@dataclass(frozen=True, slots=True, repr=False)
class Setting(Record):
    """A model's row of the `settings` view, with the value decoded from JSON."""

    file: str
    key: str
    value: Any


@dataclass(frozen=True, slots=True, repr=False)
class File(Record):
    """A model's row of the `files` view."""

    name: str
    kind: str
    size: int
    sha256: str | None
    repairs: str | None
    problem: str | None
    spare: bool


@dataclass(frozen=True, slots=True, repr=False)
class ChatTemplate(chat.ChatFormat):
    """A model's row of the `chat_templates` view."""

    name: str
    template: str
    source: str


@dataclass(frozen=True, slots=True, repr=False)
class FormatGroup(chat.ChatFormat):
    """The models whose template of one name has one format, or has none for one reason."""

    name: str
    size: int
    models: tuple[str, ...]


@dataclass(frozen=True, slots=True, repr=False)
class Prompt(Record):
    """What one model is fed for a conversation. With a `problem` there is no prompt."""

    model: str
    prompt: str | None
    problem: str | None
    template: str | None = None
    """The name of the template that was used."""
    source: str | None = None
    """The file that holds that template."""
    stale: bool = False
    note: str | None = None
    """Why the prompt, or the problem, may not be what was meant."""
    ids: tuple[int, ...] | None = None
    """This and the fields below are None unless the tokens were asked for."""
    tokens: tuple[str, ...] | None = None
    trained: tuple[bool, ...] | None = None
    """For each id, whether a trainer that learns only the answers learns it."""
    trained_by: TrainedBy | None = None
    tokens_problem: str | None = None
    """Why there are no `ids`, or else why `trained` is unknown."""
    files_changed: bool | None = None
    """Whether the ids come from files that have changed since the template was ingested."""
    side: Literal["chosen", "rejected"] | None = None
    """Which of its two answers this is, for a row that is a preference pair."""
    tokens_cut: int | None = None
    """For a row of a dataset, how many ids are left out after `max_length`."""


@dataclass(frozen=True, slots=True, repr=False)
class Finding(Record):
    """A row of the `findings` view, or a fault in some rows of a dataset."""

    model: str
    rule: str
    severity: Literal["error", "warning", "info"]
    file: str | None
    key: str | None
    message: str
    fix: str
    fixable: Literal["safe", "unsafe"] | None = None
    rows: tuple[int, ...] | None = None
    """The first 100 rows of the dataset `file` that have the fault, counted from 1."""
    row_count: int | None = None
    """How many rows have it. Both are None unless the finding is about a dataset."""


@dataclass(frozen=True, slots=True, repr=False)
class RuleCount(Record):
    """How many findings of one severity a rule has, and in how many models."""

    rule: str
    severity: Literal["error", "warning", "info"]
    findings: int
    models: int
    safe_fixes: int
    unsafe_fixes: int
    """How many of the findings have a fix of each kind."""


@dataclass(frozen=True, slots=True, repr=False)
class CheckedData(Record):
    """How one file of a dataset was checked against one model."""

    model: str
    file: str
    shape: Shape
    rows: int
    trained_by: tuple[TrainedBy, ...]
    """What decides which tokens of its rows are trained."""
    max_length: int | None
    """The length at which rows were cut. None if none was given and the model states none."""
    max_length_source: str | None


@dataclass(frozen=True, slots=True, repr=False)
class HeldBack(Record):
    """A fixable finding whose edits were not kept."""

    finding: Finding
    reason: str


@dataclass(frozen=True, slots=True, repr=False)
class Mend(Record):
    """What a fix did to one model, or would do."""

    model: str
    findings: tuple[Finding, ...]
    """The findings that it fixed."""
    files: tuple[str, ...]
    originals: str | None
    """The folder that holds the files as they were."""
    held_back: tuple[HeldBack, ...]


@dataclass(frozen=True, slots=True, repr=False)
class ModelDetails(Model):
    """Everything about one model."""

    base_size: int | None
    """How many tokens the base vocabulary has."""
    id_ranges: tuple[tuple[int, int], ...]
    """The first and last id of each unbroken run of the base vocabulary."""
    roles: tuple[Role, ...]
    added_tokens: tuple[Token, ...]
    """The model's rows of the `added_tokens` view."""
    declared_ids: tuple[DeclaredId, ...]
    chat_templates: tuple[ChatTemplate, ...]
    stop_tokens: tuple[StopToken, ...]
    settings: tuple[Setting, ...]
    files: tuple[File, ...]
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True, repr=False)
class Member(Record):
    """One model of a group that shares something."""

    model: str
    token: str | None
    id: int | None
    stale: bool
    source: str | None


@dataclass(frozen=True, slots=True, repr=False)
class Meaning(Record):
    """An id with its token, and how many models of a group have that pair."""

    id: int | None
    token: str | None
    size: int


@dataclass(frozen=True, slots=True, repr=False)
class Group(Record):
    """Models that share an id, or a token. `size` counts those that a limit left out too."""

    id: int | None
    token: str | None
    size: int
    models: tuple[Member, ...]
    meanings: tuple[Meaning, ...] = ()
    """The tokens that the id means, or the token's ids, over the whole group; commonest first."""


@dataclass(frozen=True, slots=True, repr=False)
class UnknownGroup(Record):
    """Models whose answer is unknown for the same reason."""

    reason: str
    size: int
    models: tuple[Member, ...]


@dataclass(frozen=True, slots=True, repr=False)
class Shared(Record):
    """The groups that share a role's id, and the models that are in no group.

    Iterating over it gives the groups.
    """

    role: str
    by: SharedBy
    source: RoleSource
    groups: tuple[Group, ...]
    alone: int
    none: int
    unknown: int
    why_unknown: tuple[UnknownGroup, ...]
    alone_models: tuple[Member, ...] = ()
    """The models that `alone` counts, up to the limit. One with several ids has its lowest."""
    none_models: tuple[Member, ...] = ()
    """Those that `none` counts. `source` is the file or class that leaves the role unset."""

    def __iter__(self) -> Iterator[Group]:
        return iter(self.groups)

    def to_pandas(self) -> Any:
        """Return a DataFrame with a row for each model of each group."""
        return records_frame(Member, (member for group in self for member in group.models))


@dataclass(frozen=True, slots=True, repr=False)
class Conflict(Record):
    """One side of a conflict: the models that have this added token at this id."""

    token: str
    id: int
    size: int
    models: tuple[str, ...]


@dataclass(frozen=True, slots=True, repr=False)
class Family(Record):
    """The models with one base vocabulary. `extends` is the longest other that it starts with."""

    vocabulary: str
    base_size: int
    extends: str | None
    depth: int
    size: int
    models: tuple[str, ...]


@dataclass(frozen=True, slots=True, repr=False)
class TokenRun(Record):
    """Tokens with consecutive ids that changed alike. The ids are those of the first."""

    change: Literal["added", "removed", "renumbered"]
    a_id: int | None
    b_id: int | None
    tokens: tuple[str, ...]


@dataclass(frozen=True, slots=True, repr=False)
class Change(Record):
    """One thing that differs. None means that the model does not have it."""

    section: Section
    key: str
    a: Any
    b: Any


@dataclass(frozen=True, slots=True, repr=False)
class PromptDiff(Record):
    """A conversation for which two models get different prompts, `a` and `b`."""

    description: str
    conversation: dict[str, Any]
    """The conversation in the form that `chat` takes."""
    a: str | None
    """None if the template raises an error, which `problem` gives."""
    b: str | None
    problem: str | None


@dataclass(frozen=True, slots=True, repr=False)
class TemplateDiff(Record):
    """A chat template that differs, as a unified diff."""

    name: str
    diff: str
    changes_prompts: bool | None = None
    """Whether any probe gets another prompt. False proves nothing about other conversations."""
    first_difference: PromptDiff | None = None
    why_unknown: str | None = None


@dataclass(frozen=True, slots=True, repr=False)
class Witness(Record):
    """A text to which two models give different ids, `a` and `b`."""

    text: str
    a: tuple[int, ...]
    b: tuple[int, ...]
    a_tokens: tuple[str, ...]
    b_tokens: tuple[str, ...]
    a_engine: str
    b_engine: str
    special: bool
    """Whether the ids include the special tokens that are put round a text."""


@dataclass(frozen=True, slots=True, repr=False)
class Probing(Record):
    """How far the search for a witness went. Texts that agree prove nothing about others."""

    tried: int
    agreed: int
    """How many of the texts got the same ids in both models, special tokens round them aside."""
    engines: tuple[str, ...]
    """The engines that encoded with both models, each with its version."""
    problems: tuple[str, ...]


class NotCompared(tuple[str, ...]):
    """A phrase for each thing that a diff could not compare."""

    includes_splitting: bool
    """Whether one of those things is how the models split text."""

    def __new__(cls, phrases: Iterable[str] = (), includes_splitting: bool = False) -> Self:
        made = super().__new__(cls, phrases)
        made.includes_splitting = includes_splitting
        return made


@dataclass(frozen=True, slots=True, repr=False)
class Diff(Record):
    """What differs from model `a` to model `b`. The three counts are of tokens."""

    a: str
    b: str
    verdict: DiffVerdict
    summary: str
    added: int
    removed: int
    renumbered: int
    runs: tuple[TokenRun, ...]
    changes: tuple[Change, ...]
    templates: tuple[TemplateDiff, ...]
    not_compared: NotCompared
    witness: Witness | None = None
    probing: Probing | None = None
    """None unless a witness was looked for."""
    complete: bool = True
    """Whether all tokens of both models are known. If not, only the known ones were compared."""


@dataclass(frozen=True, slots=True, repr=False)
class IdDifference(Record):
    """An id and its token in each model. None means that the model is not known to use the id."""

    id: int
    a: str | None
    b: str | None


@dataclass(frozen=True, slots=True, repr=False)
class Verdict(Record):
    """Whether two models fit for one use."""

    use: Use
    verdict: Answer
    reason: str
    tool_accepts: bool | None = None
    """Whether the tool's own check passes the pair, right or wrong."""


@dataclass(frozen=True, slots=True, repr=False)
class Compat(Record):
    """A verdict for each use. `use`, `verdict` and `reason` repeat the one that was asked for."""

    a: str
    b: str
    use: Use
    verdict: Answer
    reason: str
    verdicts: tuple[Verdict, ...]
    first_differences: tuple[IdDifference, ...]
    witness: Witness | None = None
    """A text that disproves the `data` use, whichever use was asked for."""
    probing: Probing | None = None
    """None unless a witness was looked for."""
    complete: bool = True
    """Whether all tokens of both models are known. If not, only the known ones were compared."""

    def __bool__(self) -> bool:
        """Return True only for yes, so that `if catalog.compat(a, b)` means what it says."""
        return self.verdict == "yes"


@dataclass(frozen=True, slots=True, repr=False)
class Fit(Record):
    """A model that fits another for a use."""

    model: str
    use: Use
    reason: str


@dataclass(frozen=True, slots=True, repr=False)
class Encoding(Record):
    """A text as one engine splits it for one model. With a `problem` there are no ids."""

    model: str
    engine: EngineName
    engine_version: str | None
    ids: tuple[int, ...] | None
    tokens: tuple[str, ...] | None
    """The tokens as the vocabulary spells them."""
    pieces: tuple[str, ...] | None
    """The text that each token stands for. Of tokens that share a character, the last has it."""
    problem: str | None
    files_changed: bool
    """Whether the files have changed since the ingest. The answer comes from today's files."""
    offsets: tuple[tuple[int, int], ...] | None = None
    """Each token's start and end in the text, in characters, or None if the engine cannot tell.

    A special token that the tokenizer adds has (0, 0), as in transformers' `offset_mapping`.
    """


IdKind = Literal["ordinary", "special", "ignored", "no-token"]


@dataclass(frozen=True, slots=True, repr=False)
class Decoding(Record):
    """Some ids as one engine decodes them for one model. With a `problem` there is no text."""

    model: str
    engine: EngineName
    engine_version: str | None
    text: str | None
    """What the engine's own `decode` gives, special tokens included, for the ids with a token."""
    ids: tuple[int, ...]
    tokens: tuple[str | None, ...] | None
    """Each id's token as the vocabulary spells it, or None if it has none."""
    kinds: tuple[IdKind, ...] | None
    """What each id is. `ignored` is -100, the label that the loss ignores."""
    problem: str | None
    files_changed: bool
    """Whether the files have changed since the ingest. The answer comes from today's files."""


@dataclass(frozen=True, slots=True, repr=False)
class Count(Record):
    """What some text costs in one model. With a `problem` there is no count."""

    model: str
    engine: EngineName
    engine_version: str | None
    tokens: int | None
    bytes: int
    """The size of the text in UTF-8. A conversation has that of its prompt."""
    bytes_per_token: float | None
    unknown_share: float | None
    """The share of the tokens that are the unknown token, from 0 to 1."""
    lost_share: float | None
    """The share of the bytes that were dropped, or became unknown tokens."""
    drops_text: bool | None
    """Whether it loses more than a thousandth, and so is listed after those that do not."""
    problem: str | None
    files_changed: bool
    rows: int | None = None
    """How many rows were counted. This and the fields below are None for plain text."""
    median: int | None = None
    """This and the next three are lengths of a row. A pair has that of its longer side."""
    p95: int | None = None
    p99: int | None = None
    longest: int | None = None
    max_length: int | None = None
    rows_over: int | None = None
    """How many rows are longer than `max_length`, if that was given."""
    histogram: tuple[tuple[int, int, int], ...] | None = None
    """The least and the greatest length of each bar, and its number of rows."""
    rows_left_out: int | None = None
    """How many rows are broken or give no ids, and so are in none of the figures."""
    why_left_out: str | None = None
    """The first such row, and its cause."""


@dataclass(frozen=True, slots=True, repr=False)
class Rule(Record):
    """What a rule of `check` looks for."""

    name: str
    severity: str
    summary: str
    explanation: str
    consequence: str
    fix: str
    fixable: Literal["safe", "unsafe"] | None = None
    """The best that its findings can be: "safe", "unsafe", or None if the fix is only advice."""


@dataclass(frozen=True, slots=True, repr=False)
class Column(Record):
    """A column of a public view."""

    view: str
    one_row_per: str
    column: str
    meaning: str


@dataclass(frozen=True, slots=True, repr=False)
class Stats(Record):
    """How much the catalog holds."""

    path: str
    bytes: int
    schema_revision: str
    models: int
    stale: int
    with_vocabulary: int
    vocabularies: int
    vocabulary_tokens: int
    """The tokens of the distinct vocabularies, with each vocabulary counted once."""
    added_tokens: int
    """The added tokens of all models. A token that two models add counts twice."""
    files: int
    unreadable_files: int
    errors: int
    warnings: int
    infos: int
    earlier_versions: int = 0


@dataclass(frozen=True, slots=True, repr=False)
class ExportedFile(Record):
    """A file that `export` wrote."""

    view: str
    path: str
    rows: int
