"""The Catalog class, which has a method for each command.

What only one method needs is imported in that method, so that a quick question starts quickly.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import date, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, get_args, overload
from weakref import WeakSet

from catalog import records
from catalog.core.argument_types import Statement, TokenizerObject, with_checked_arguments
from catalog.core.arguments import check_numbers, check_text, one_of, one_or_many
from catalog.core.choices import ConflictsBy, ExportFormat, RoleSource, SharedBy
from catalog.core.data_options import DataOptions
from catalog.db.location import catalog_path
from catalog.errors import UsageError
from catalog.queries.catalog_file import CatalogFile
from catalog.results import Findings, Listing, Row, Stream

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine

    from catalog.loaders.engines.splitter import Splitter

T = TypeVar("T")
_Path = str | os.PathLike[str]
_Model = _Path | TokenizerObject
_Patterns = str | Iterable[str] | None
_Data = _Path | Iterable[Any]
_Answer = TypeVar("_Answer", records.Diff, records.Compat)


@with_checked_arguments
class Catalog:
    """The catalog in one SQLite file: `path`, or else TOKCAT_DB, or else ./catalog.db.

    Only `ingest` creates the file. Threads may share one Catalog. A method that takes a model
    takes its full name or an unambiguous part of it. `show`, `tokens`, `diff`, `compat` and
    `chat` also take an earlier version: `prod@{1}` or `prod@{2026-12-01}`. Where `model` or `only`
    is a glob or a part of a name, it may also be a list of those.
    """

    def __init__(self, path: _Path | None = None) -> None:
        self._file = CatalogFile(catalog_path(path))
        self._streams: WeakSet[Stream[Any]] = WeakSet()
        self._lock = threading.Lock()
        self._started_splitter: Splitter | None = None

    @property
    def path(self) -> Path:
        """The catalog's file."""
        return self._file.path

    @cached_property
    def engine(self) -> "Engine":
        """A SQLAlchemy engine that can only read, for `pandas.read_sql` and the like."""
        return self._file.database.reading_engine()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the streams that are still being read, and end the engines' processes."""
        for stream in list(self._streams):
            stream.close()
        if self._started_splitter:
            self._started_splitter.close()

    def ingest(
        self,
        *sources: _Path,
        hf_cache: bool = False,
        ollama: bool = False,
        exclude: str | Iterable[str] = (),
        prune: bool = False,
        jobs: int | None = None,
        executor: Executor | None = None,
        dask: str | None = None,
        progress: Callable[[int, int | None], None] | None = None,
    ) -> records.IngestReport:
        """Read folders, files and `hf://org/model[@revision]` addresses into the catalog.

        What cannot be read is in the report's `problems`; SourceError is raised only if nothing
        could be. `prune` keeps only the history of the models whose files are gone.
        `progress` is called with how many models are read, and how many there are if known.
        Models are read by `jobs` processes, by an `executor`, which is left running, or by the
        Dask cluster whose scheduler is at the address `dask`.
        """
        from catalog.core.workers.executors import Executors
        from catalog.ingest.readers import Readers
        from catalog.ingest.run import ingest
        from catalog.sources import hf_cache_root, ollama_root

        readers = Readers(Executors(jobs, executor, dask), progress)
        places = [os.fspath(source) for source in sources]
        places += [hf_cache_root()] if hf_cache else []
        places += [ollama_root()] if ollama else []
        if not places:
            raise UsageError("Say what to ingest: a folder, a file, hf://org/model or --hf-cache.")
        return ingest(self._file, readers, places, one_or_many(exclude), prune)

    def models(
        self,
        pattern: str | None = None,
        *,
        tokenizer_class: str | None = None,
        pad_id: int | None = None,
        eos_id: int | None = None,
        has_token: str | None = None,
        limit: int | None = None,
    ) -> Listing[records.Model]:
        """The models that pass every filter, by name. `pattern` is a glob or a part of a name."""
        from catalog.queries.models import list_models

        check_numbers(pad_id=pad_id, eos_id=eos_id)
        check_numbers(least=0, limit=limit)
        check_text(tokenizer_class, has_token)
        ids = {role: i for role, i in (("pad", pad_id), ("eos", eos_id)) if i is not None}
        with self._read() as connection:
            return list_models(connection, pattern, tokenizer_class, ids, has_token, limit)

    def show(self, model: str) -> records.ModelDetails:
        """Everything about one model."""
        from catalog.queries.show import show

        with self._read() as connection:
            return show(connection, model)

    def tokens(
        self,
        model: str,
        *,
        added: bool = False,
        special: bool = False,
        unused: bool = False,
        ids: range | None = None,
        decoded: bool = False,
    ) -> Stream[records.Token]:
        """One model's tokens, by id. `decoded` adds the `text` that each stands for.

        `unused` keeps the reserved ones that have an embedding row and that nothing uses.
        """
        from catalog.queries.tokens import list_tokens

        if ids is not None:
            check_numbers(first_id=ids.start, last_id=ids.stop)
            if ids.step != 1:
                raise UsageError("ids must be a range with no step.")
        return self._stream(lambda c: list_tokens(c, model, added, special, unused, ids, decoded))

    def search(
        self,
        text: str | None = None,
        *,
        exact: bool = False,
        regex: bool = False,
        ignore_case: bool = False,
        decoded: bool = False,
        id: int | None = None,
        role: str | None = None,
        special: bool = False,
        added: bool = False,
        model: _Patterns = None,
        timeout: float | None = None,
    ) -> Stream[records.Token]:
        """The tokens that hold `text` and pass every filter, by model and id.

        `decoded` matches the text that a token stands for, and adds it as `text`. `model` is a glob
        or a part of a name.
        """
        from catalog.queries.search.by_role import search_role
        from catalog.queries.search.by_token import search
        from catalog.queries.search.matching import Wanted
        from catalog.queries.token_texts import decoded_in_models

        if text is None and id is None and not (role or special or added):
            raise UsageError("Say what to look for: some text, --id, --role, --special or --added.")
        check_text(text, role)
        check_numbers(id=id)
        wanted = Wanted(text, exact, regex, ignore_case, decoded, id, timeout)
        flags = [flag for flag, is_set in (("special", special), ("added", added)) if is_set]
        find = search if role is None else partial(search_role, role=role)

        def start(connection: "Connection") -> Stream[records.Token]:
            found = find(connection, wanted, flags, model)
            return decoded_in_models(connection, found) if decoded else found

        return self._stream(start)

    def shared(
        self,
        role: str,
        *,
        by: SharedBy = "id",
        id: int | None = None,
        model: _Patterns = None,
        with_model: str | None = None,
        source: RoleSource = "tokenizer",
        limit: int | None = None,
    ) -> records.Shared:
        """The groups of models that share a role's id, largest first.

        `id` gives that one group, even of one model. `model`, a glob or a part of a name, leaves
        out all others. With `with_model`, the groups and the counts are that model's alone.
        `source` picks the file that gives the id. `limit` is divided among the groups.
        """
        from catalog.queries.shared import shared

        one_of("grouping", by, get_args(SharedBy))
        one_of("source", source, get_args(RoleSource))
        check_text(role)
        check_numbers(id=id)
        check_numbers(least=0, limit=limit)
        if by == "token" and source != "tokenizer":
            raise UsageError("A config gives only ids, so it cannot be grouped by token.")
        if by == "token" and id is not None:
            raise UsageError("An id picks one of the groups by id. Leave out --id or --by token.")
        with self._read() as connection:
            return shared(connection, role, by, source, model, with_model, id, limit)

    def conflicts(
        self,
        *,
        by: ConflictsBy = "token",
        model: _Patterns = None,
        limit: int | None = None,
        names_each: int | None = None,
    ) -> Listing[records.Conflict]:
        """Added tokens that have several ids; or by id, ids that mean several added tokens.

        Tokens with the most ids come first. `model`, a glob or a part of a name, leaves out all
        others. `names_each` cuts each list of models short.
        """
        from catalog.queries.conflicts import conflicts

        one_of("grouping", by, get_args(ConflictsBy))
        check_numbers(least=0, limit=limit, names_each=names_each)
        with self._read() as connection:
            return conflicts(connection, by, model, limit, names_each)

    def families(
        self,
        model: str | None = None,
        *,
        only: _Patterns = None,
        limit: int | None = None,
        names_each: int | None = None,
    ) -> Listing[records.Family]:
        """Each base vocabulary with its models, followed by those that extend it.

        `model` gives only the tree that holds that model. `only`, a glob or a part of a name,
        leaves out all other models. `names_each` cuts each list of models short.
        """
        from catalog.queries.families import families

        check_numbers(least=0, limit=limit, names_each=names_each)
        with self._read() as connection:
            return families(connection, model, only, limit, names_each)

    def diff(
        self,
        a: _Model,
        b: _Model,
        *,
        limit: int | None = None,
        probe: bool = False,
        text: _Path | None = None,
    ) -> records.Diff:
        """What differs between two models or paths. `limit` caps each kind of token run.

        `probe` looks for a text that the two split differently, and `text` names a file among
        whose lines to look for one. Either model may be an object with `save_pretrained`.
        """
        from catalog.compare.diff import diff

        check_numbers(least=0, limit=limit)
        return self._compared(a, b, partial(diff, limit=limit), probe, text)

    @overload
    def compat(
        self,
        a: _Model,
        b: _Model,
        *,
        use: records.Use = "data",
        probe: bool = False,
        text: _Path | None = None,
    ) -> records.Compat: ...

    @overload
    def compat(
        self,
        a: _Model,
        *,
        use: records.Use = "data",
        limit: int | None = None,
        probe: bool = False,
        text: _Path | None = None,
    ) -> Listing[records.Fit]: ...

    def compat(
        self,
        a: _Model,
        b: _Model | None = None,
        *,
        use: records.Use = "data",
        limit: int | None = None,
        probe: bool = False,
        text: _Path | None = None,
    ) -> records.Compat | Listing[records.Fit]:
        """Whether two models or paths fit together; or with one, which in the catalog fit it.

        `probe` and `text` are as for `diff`. A text that they find makes the answer for `data` no.
        """
        from catalog.compare.compat import compat

        one_of("use", use, get_args(records.Use))
        check_numbers(least=0, limit=limit)
        if b is not None:
            return self._compared(a, b, partial(compat, use=use), probe, text)
        if probe or text is not None:
            raise UsageError("--probe and --text compare two models. Name the second.")
        from catalog.queries.fits import fits
        from catalog.queries.targets.lookup import one_model
        from catalog.queries.targets.objects import objects_saved

        with objects_saved(a) as (target,):
            first = one_model(self._file, target)
        with self._read() as connection:
            return fits(connection, first, use, limit)

    def encode(
        self,
        text: str,
        *,
        model: _Model | Sequence[_Model] = (),
        engine: records.EngineChoice | None = None,
        special: bool = True,
        timeout: float | None = None,
    ) -> Listing[records.Encoding]:
        """The ids of a text in these models, globs or paths, or else in the whole catalog.

        `engine` is by default llama.cpp for a GGUF file and transformers for a folder. It has
        `timeout` seconds, or else 60, for each model. Tokenizers stay loaded until `close`.
        Here, and in `count` and `chat`, a model may also be a tokenizer object.
        """
        from catalog.queries.encode import encode
        from catalog.queries.splittable import checked_targets, models_to_split

        check_text(text)
        with checked_targets(model, engine, timeout) as targets:
            models = models_to_split(self._file, targets)
            return encode(self._splitter(), models, text, engine, bool(special), timeout)

    def decode(
        self,
        ids: object,
        *,
        model: _Model | Sequence[_Model] = (),
        engine: records.EngineChoice | None = None,
        timeout: float | None = None,
    ) -> Listing[records.Decoding]:
        """The text of one row of ids, and each id's token. The other arguments are as for `encode`.

        `ids` is a list, an array, a tensor, a tokenizer's output, or any of these as it is printed.
        -100 and other ids without a token are marked in `kinds`, and left out of the text.
        """
        from catalog.core.pasted_ids import ids_in
        from catalog.queries.decode import decode
        from catalog.queries.splittable import checked_targets, models_to_split

        row = ids_in(ids)
        with checked_targets(model, engine, timeout) as targets:
            models = models_to_split(self._file, targets)
            return decode(self._splitter(), models, row, engine, timeout)

    def count(
        self,
        *files: _Data,
        model: _Model | Sequence[_Model] = (),
        field: str | None = None,
        max_length: int | None = None,
        plain: bool = False,
        engine: records.EngineChoice | None = None,
        timeout: float | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        dask: str | None = None,
        progress: Callable[[int, int | None], None] | None = None,
    ) -> Listing[records.Count]:
        """What some text files or datasets cost in each model, cheapest first.

        A dataset is a file, a folder, a glob, an address or an iterable of rows, and `field` is its
        column. `plain` counts its files as text. No special token is added to a text, and a
        conversation is counted as its prompt. Models that drop text follow those that keep it.
        `progress` is called from other threads with the bytes counted so far, and their total. A
        list of rows is measured in rows. The other options are as for `encode` and `ingest`.
        """
        if not files:
            raise UsageError("Say which text files or datasets to count.")
        if engine is None and not (executor or dask):
            self._splitter().warm_up(model)
        from catalog.core.workers.executors import Executors
        from catalog.queries.count import Counting, count
        from catalog.queries.splittable import checked_targets

        splitter, executors = self._splitter(), Executors(jobs, executor, dask)
        with checked_targets(model, engine, timeout) as targets:
            how = Counting(self._file, splitter, executors, targets, engine, timeout, progress)
            return count(how, files, DataOptions(field, max_length).checked(), bool(plain))

    def chat(
        self,
        conversation: _Data | Mapping[str, Any] | None = None,
        *,
        model: _Model | Sequence[_Model] = (),
        template: str | None = None,
        var: Mapping[str, Any] | None = None,
        generation_prompt: bool = True,
        tokens: bool = False,
        row: int | None = None,
        field: str | None = None,
        max_length: int | None = None,
        response_template: str | None = None,
    ) -> Listing[records.Prompt]:
        """The prompt that these models, globs or paths are fed, or else each in the catalog.

        `conversation` is a list of messages, a dict with `messages` and `tools`, or a JSON file of
        either; by default a short sample. `template` names one of a model's several templates, and
        `var` gives it variables. `tokens` adds the ids, from the model's files.
        With `row`, counted from 1, it is a dataset, and that row is built as `check` builds it.
        `max_length` and `response_template` then imply `tokens`.
        """
        from catalog.queries.chat.conversation import conversation_from
        from catalog.queries.chat.prompts import prompts
        from catalog.queries.chat.targets import chat_models
        from catalog.queries.splittable import checked_targets

        options, var = DataOptions(field, max_length, response_template).checked(), var or {}
        with checked_targets(model) as targets:
            if row is not None:
                from catalog.queries.data.row import RowQuestion, prompts_of_row

                question = RowQuestion(conversation, row, options, template, var, bool(tokens))
                return Listing(prompts_of_row(self._file, self._splitter(), targets, question))
            options.refuse_without("--row")
            asked = conversation_from(conversation, var, bool(generation_prompt))
            models, now = chat_models(self._file, targets), datetime.now()
            found = prompts(models, asked, template, now)
            if not tokens:
                return Listing((each.prompt for each in found), of=records.Prompt)
            from catalog.queries.chat.tokens import with_tokens

            return Listing(with_tokens(self._file, self._splitter(), found, asked, now))

    def templates(
        self, model: _Patterns = None, *, limit: int | None = None, names_each: int | None = None
    ) -> Listing[records.FormatGroup]:
        """The chat formats, each with what it supports and its models, commonest first.

        A format rests on probes. `model`, a glob or a part of a name, leaves out all others.
        `names_each` cuts each list of models short.
        """
        from catalog.queries.chat.formats import formats

        check_numbers(least=0, limit=limit, names_each=names_each)
        with self._read() as connection:
            return formats(connection, model, limit, names_each)

    @overload
    def check(
        self,
        *targets: _Model,
        base: _Model | None = None,
        select: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        config: _Path | bool = False,
        baseline: _Path | None = None,
        write_baseline: _Path | None = None,
        fix: bool = False,
        unsafe_fixes: bool = False,
        diff: bool = False,
        hook: bool = False,
        statistics: Literal[False] = False,
        data: _Data | None = None,
        field: str | None = None,
        max_length: int | None = None,
        response_template: str | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        dask: str | None = None,
        progress: Callable[[int, int | None], None] | None = None,
    ) -> Findings: ...

    @overload
    def check(
        self,
        *targets: _Model,
        base: _Model | None = None,
        select: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        config: _Path | bool = False,
        baseline: _Path | None = None,
        write_baseline: _Path | None = None,
        fix: bool = False,
        unsafe_fixes: bool = False,
        diff: bool = False,
        hook: bool = False,
        statistics: Literal[True],
        data: _Data | None = None,
        field: str | None = None,
        max_length: int | None = None,
        response_template: str | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        dask: str | None = None,
        progress: Callable[[int, int | None], None] | None = None,
    ) -> Listing[records.RuleCount]: ...

    def check(
        self,
        *targets: _Model,
        base: _Model | None = None,
        select: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        config: _Path | bool = False,
        baseline: _Path | None = None,
        write_baseline: _Path | None = None,
        fix: bool = False,
        unsafe_fixes: bool = False,
        diff: bool = False,
        hook: bool = False,
        statistics: bool = False,
        data: _Data | None = None,
        field: str | None = None,
        max_length: int | None = None,
        response_template: str | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        dask: str | None = None,
        progress: Callable[[int, int | None], None] | None = None,
    ) -> Findings | Listing[records.RuleCount]:
        """What is broken in these models, globs or paths, or else in the catalog, worst first.

        A path is read now and needs no catalog. `select` and `ignore` take rules or severities.
        Each is also compared with `base`, or else an adapter with the base that it records.
        A target or base may be an object with `save_pretrained`. Settings are read only from the
        file `config`, or if that is True from the nearest tokcat.toml or pyproject.toml.
        `baseline` leaves out the findings that `write_baseline` accepted.
        `fix` repairs the files at the paths, with `unsafe_fixes` also where that takes judgement,
        and `diff` only makes the patch. Both give what is left, as an `AfterFix`.
        With `hook`, no file that Git ignores is changed.
        With `statistics`, the answer is only a count for each rule and severity.
        `data` is a dataset as for `count`, or a list of them, to check against each model. Its rows
        are cut at `max_length`, or else at the model's own limit, and are trained from after
        `response_template` if that is given. The last four options are as for `count`.
        """
        if statistics and (fix or diff):
            raise UsageError("statistics cannot be combined with fix or diff.")
        if data is not None and not (executor or dask):
            self._splitter().warm_up(targets)
        from catalog.checks.project.settings import project_settings
        from catalog.core.workers.executors import Executors
        from catalog.queries.check.run import check
        from catalog.queries.check.triage import counts_by_rule
        from catalog.queries.targets.objects import objects_saved

        settings = project_settings(config)
        options = DataOptions(field, max_length, response_template).checked()
        executors = Executors(jobs, executor, dask)
        with ExitStack() as stack:
            data_check = None
            if data is None:
                options.refuse_without("--data")
                executors.refuse_without("--data")
            else:
                from catalog.queries.data.check import DataCheck
                from catalog.sources.datasets import found_shards

                shards = stack.enter_context(found_shards([data]))
                splitter = self._splitter()
                data_check = DataCheck(self._file, splitter, executors, shards, options, progress)
            saved_base, *saved = stack.enter_context(objects_saved(base, *targets))
            found = check(
                self._file,
                saved,
                settings,
                base=saved_base,
                select=one_or_many(select),
                ignore=one_or_many(ignore),
                baseline=baseline,
                write_baseline=write_baseline,
                fix=fix,
                unsafe_fixes=unsafe_fixes,
                diff=diff,
                hook=hook,
                data=data_check,
            )
        return Listing(counts_by_rule(found)) if statistics else found

    def rules(self, name: str | None = None) -> Listing[records.Rule]:
        """The rules of `check`, or the one with this name. It needs no catalog."""
        from catalog.queries.rules import rules

        return rules(name)

    def sql(
        self,
        query: str | Statement,
        parameters: Mapping[str, Any] | Sequence[Any] = (),
        *,
        timeout: float | None = None,
    ) -> Stream[Row]:
        """Run a query that only reads: SQL, or a statement over `catalog.views`.

        A parameter after `in` may be a list. `timeout` is in seconds from now to the last row.
        """
        from catalog.queries.sql import run_sql

        return self._stream(lambda connection: run_sql(connection, query, parameters, timeout))

    def schema(self, view: str | None = None) -> Listing[records.Column]:
        """The columns of the public views, and what each means. It needs no catalog."""
        from catalog.queries.schema import schema

        return schema(view)

    def stats(self) -> records.Stats:
        """How much the catalog holds."""
        from catalog.queries.stats import stats

        with self._read() as connection:
            return stats(connection, self.path)

    def log(
        self, model: str | None = None, *, since: str | date | None = None, limit: int | None = None
    ) -> Listing[records.Event]:
        """What changed, newest first, in one model, a glob's matches or the whole catalog.

        `since` is a day or a time, in UTC unless it says otherwise.
        """
        from catalog.queries.log import log

        check_numbers(least=0, limit=limit)
        with self._read() as connection:
            return log(connection, model, since, limit)

    def remove(self, *models: str) -> Listing[str]:
        """Forget models and their history, and return their names. No file is touched.

        Each is given by full name or glob, and may be one that was pruned.
        """
        from catalog.queries.removal import remove

        with self._removal() as connection:
            return remove(connection, models)

    def trim(
        self, model: str | None = None, *, keep: int | None = None, before: str | date | None = None
    ) -> Listing[str]:
        """Drop earlier versions, and return the names that they had. The log stays.

        The latest `keep` of each model stay, and so do those that were still current at `before`.
        """
        from catalog.queries.removal import trim

        check_numbers(least=0, keep=keep)
        if keep is None and before is None:
            raise UsageError(
                "Say which versions stay, with --keep or --before. --keep 0 drops all."
            )
        with self._removal() as connection:
            return trim(connection, model, keep or 0, before)

    def export(
        self,
        folder: _Path,
        *,
        format: ExportFormat = "parquet",
        raw: bool = False,
    ) -> Listing[records.ExportedFile]:
        """Write the public views to a folder, a file each. `raw` leaves CSV text unguarded."""
        from catalog.queries.export import export

        one_of("format", format, get_args(ExportFormat))
        with self._read() as connection:
            return export(connection, Path(folder), format, raw)

    def _read(self) -> AbstractContextManager["Connection"]:
        return self._file.database.read()

    @contextmanager
    def _removal(self) -> Iterator["Connection"]:
        """Open an existing catalog for one transaction, and then give back the space it freed."""
        from catalog.db.engine import transaction
        from catalog.db.shrinking import shrink

        with self._file.database.write(create=False) as connection:
            with transaction(connection):
                yield connection
            shrink(connection)

    def _compared(
        self, a: _Model, b: _Model, compare: Callable[..., _Answer], probe: bool, text: _Path | None
    ) -> _Answer:
        from catalog.queries.targets.lookup import two_models
        from catalog.queries.targets.objects import objects_saved

        with objects_saved(a, b) as (first, second):
            models = two_models(self._file, first, second)
            found = compare(*models)
            if not probe and text is None:
                return found
            from catalog.queries.probe import probed

            targets = first, second
            return probed(found, self._file, self._splitter(), targets, models, probe, text)

    def _splitter(self) -> "Splitter":
        from catalog.loaders.engines.splitter import Splitter

        with self._lock:
            self._started_splitter = self._started_splitter or Splitter()
            return self._started_splitter

    def _stream(self, start: Callable[["Connection"], Stream[T]]) -> Stream[T]:
        """Start a query now, so that mistakes are raised at once, and keep its snapshot open."""

        def run() -> Iterator[Any]:
            with self._read() as connection:
                inner = start(connection)
                try:
                    yield inner
                    yield from inner
                finally:
                    inner.close()

        items = run()
        started = next(items)
        stream: Stream[T] = Stream(items, started._of, started.total, started.unknown_models)
        self._streams.add(stream)
        return stream
