"""The stages of an ingest, in order."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cache
from typing import TYPE_CHECKING

from catalog.ingest.plan import Plan
from catalog.ingest.readers import Readers
from catalog.queries.catalog_file import CatalogFile
from catalog.records import IngestReport
from catalog.sources import discover
from catalog.sources.skipping import Exclusions

if TYPE_CHECKING:
    from catalog.ingest.writing import Writing


def ingest(
    file: CatalogFile, readers: Readers, sources: Sequence[str], exclude: Sequence[str], prune: bool
) -> IngestReport:
    plan, exclusions, resources = Plan(file), Exclusions(exclude), ExitStack()

    @cache
    def writing() -> "Writing":
        """Import SQLAlchemy and Alembic as late as this, so that workers can read meanwhile."""
        from catalog.ingest.writing import Writing

        return Writing(file.database, plan, resources)

    with resources:
        candidates = plan.to_read(discover(sources, exclusions, plan.note_link))
        with closing(readers.read(candidates, file.path, prepare_writer=writing)) as results:
            for batch, result in results:
                writing().store(batch, result)
        return writing().finish(exclusions, prune)
