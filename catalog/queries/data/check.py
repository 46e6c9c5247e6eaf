"""Checks datasets against the models that `check` has been given."""

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial

import msgspec

from catalog.checks.data.faults import CheckedRows, FileFault
from catalog.checks.data.model import Limit, TrainedModel, trained_model
from catalog.checks.data.run import check_rows, diagnostics_of
from catalog.checks.data.training import Training
from catalog.checks.project.checkout import CheckedModel
from catalog.compare.uses.network import network_of, position_limit_of
from catalog.core.data_options import DataOptions
from catalog.core.dataset import DataRow, Shape, samples_of
from catalog.core.model import Diagnostic
from catalog.core.workers.executors import Executors
from catalog.errors import SourceError
from catalog.formats.decode_cache import RecentDecodes
from catalog.loaders.engines.encoder import Encoder
from catalog.loaders.engines.model import Splittable, splittable
from catalog.loaders.engines.splitter import Splitter
from catalog.loaders.training.dropped import note_dropped
from catalog.loaders.training.feed import Drafts, drafts_of, feed
from catalog.loaders.training.own_ids import note_changed_ids
from catalog.loaders.training.trainer import Trainer
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.chat.models import chat_model
from catalog.queries.check.checked import Checked
from catalog.queries.check.not_checked import data_not_checked
from catalog.queries.data.command import command_for_row
from catalog.queries.data.passes import Progress, Reading, run_passes, shape_of
from catalog.queries.data.trainers import trainer_of
from catalog.queries.splittable import stored_by_name
from catalog.queries.targets.paths import model_at
from catalog.records import CheckedData
from catalog.sources.datasets import Shard
from catalog.sources.datasets.shard import is_address
from catalog.sources.real_paths import real_path


class CheckPass(msgspec.Struct, frozen=True):
    trainer: Trainer
    model: TrainedModel

    def empty(self, shape: Shape) -> CheckedRows:
        return CheckedRows(shape)

    def prepare(self, rows: Sequence[DataRow]) -> Drafts:
        return drafts_of(self.trainer, samples_of(rows))

    def finish(self, rows: Sequence[DataRow], drafts: Drafts, encoder: Encoder) -> CheckedRows:
        fed = feed(self.trainer, encoder, rows, drafts)
        note_dropped(self.trainer, fed)
        note_changed_ids(encoder, fed, frozenset(id_ for _, id_ in self.model.special_ids))
        training = Training(
            model=self.model,
            max_length=self.trainer.max_length,
            response_template=self.trainer.response_template,
            first_id=encoder.habits.first_id,
            unknown_ids=encoder.habits.unknown_ids,
            keeps_line_breaks=encoder.habits.keeps_line_breaks,
            text_of=encoder.text,
            tokens_of=encoder.tokens,
        )
        return check_rows(fed, training)


class DataCheck:
    def __init__(
        self,
        catalog: CatalogFile,
        splitter: Splitter,
        executors: Executors,
        shards: Sequence[Shard],
        options: DataOptions,
        progress: Progress | None,
    ) -> None:
        for shard in shards:
            shape_of(shard, options.field)
        self._catalog, self._splitter, self._executors = catalog, splitter, executors
        self._shards, self._options, self._progress = shards, options, progress
        self._now, self._decoded = datetime.now(), RecentDecodes()
        self.locations = {shard.name: _place(shard) for shard in shards}
        """The path of each file, by the name that its findings have. One without has its name."""
        self.summaries: list[CheckedData] = []

    def with_findings(self, checked: Sequence[Checked]) -> list[Checked]:
        """Return the models with what is wrong with the rows added to their own findings."""
        wanted = {at: each for at, each in enumerate(checked) if each.was_checked}
        names = [each.origin.name for each in wanted.values() if each.origin.is_stored]
        stored = stored_by_name(self._catalog, names)
        prepared = {at: self._prepared(each, stored) for at, each in wanted.items()}
        ready = {at: each for at, each in prepared.items() if not isinstance(each, str)}
        found = {
            at: [data_not_checked(why)] for at, why in prepared.items() if isinstance(why, str)
        }
        files, passes = [f for f, _ in ready.values()], [p for _, p in ready.values()]
        reading = Reading(self._shards, self._options.field, files, passes)
        outcomes = run_passes(reading, self._splitter, self._executors, self._progress)
        for at, each, outcome in zip(ready, passes, outcomes, strict=True):
            if problem := outcome.answer.problem:
                found[at] = [data_not_checked(problem)]
            else:
                found[at] = self._diagnostics(checked[at].origin, each.model, outcome.answer.result)
        return [each.with_findings(found.get(at, ())) for at, each in enumerate(checked)]

    def _prepared(
        self, checked: Checked, stored: Mapping[str, Splittable]
    ) -> tuple[Splittable, CheckPass] | str:
        """Read a model as its files are now, or return why it cannot be read."""
        name = checked.origin.name
        try:
            if checked.origin.is_stored:
                from catalog.queries.stored_files import read_now

                files = stored[name]
                model = read_now(files, self._decoded)
                self._decoded.take_used()
            else:
                read = model_at(checked.folder or checked.origin.path)
                files, model = splittable(name, read.candidate, read.model), read.model
        except SourceError as error:
            return str(error)
        positions = position_limit_of(model)
        facts = trained_model(model, network_of(model).kind, positions and Limit(*positions))
        limit = self._limit(facts)
        options = self._options._replace(max_length=limit and limit.tokens)
        return files, CheckPass(trainer_of(chat_model(name, model), options, self._now), facts)

    def _limit(self, model: TrainedModel) -> Limit | None:
        if self._options.max_length:
            return Limit(self._options.max_length, "--max-length")
        own = model.own_limit
        return own and own._replace(source=f"the model's own limit, {own.source}")

    def _diagnostics(
        self, origin: CheckedModel, model: TrainedModel, files: Sequence[CheckedRows]
    ) -> list[Diagnostic]:
        found: list[Diagnostic] = []
        limit = self._limit(model)
        for shard, file in zip(self._shards, files, strict=True):
            cuts = limit and limit.tokens < max(file.lengths, default=0)
            options = self._options._replace(max_length=limit.tokens if limit and cuts else None)
            fault_of = partial(
                FileFault,
                name=shard.name,
                model=model,
                limit=limit,
                response_template=self._options.response_template,
                command_for=partial(command_for_row, self._catalog.path, origin, shard, options),
            )
            found += diagnostics_of(file, fault_of)
            self.summaries.append(
                CheckedData(
                    model=origin.name,
                    file=shard.name,
                    shape=file.shape,
                    rows=file.rows,
                    trained_by=tuple(sorted(file.trained_by)),
                    max_length=limit and limit.tokens,
                    max_length_source=limit and limit.source,
                )
            )
        return found


def _place(shard: Shard) -> str:
    """Return one spelling of a file's path. A file that is a link keeps its own name."""
    if not shard.has_path or is_address(shard.location):
        return shard.name
    folder, name = os.path.split(shard.location)
    return os.path.join(real_path(folder), name)
