"""Reads a folder that has a config or weights but no tokenizer. It still tells a base's rows."""

from catalog.core.candidate import SourceFile
from catalog.core.documents import File, ModelFiles
from catalog.core.model import FileFacts, Model
from catalog.core.tokenizer import Tokenizer
from catalog.formats.decode_cache import RecentDecodes
from catalog.formats.read import read_file, unreadable_file
from catalog.formats.recognise import NotATokenizerFile
from catalog.loaders.resolve import resolve
from catalog.sources import FileChanged, open_file


def read_untokenized(sources: tuple[SourceFile, ...]) -> Model:
    files = tuple(map(_read, sources))
    # The rest of what is resolved would be the defaults of a class, and no facts of this model.
    resolved = resolve(ModelFiles(files)).tokenizer
    tokenizer = Tokenizer(
        declared_ids=resolved.declared_ids,
        embedding_rows=resolved.embedding_rows,
        embedding_rows_source=resolved.embedding_rows_source,
    )
    facts = (FileFacts(f.name, f.kind, f.size, f.sha256, None, f.problem, False, ()) for f in files)
    return Model(tokenizer, tuple(facts), ())


def _read(source: SourceFile) -> File:
    try:
        with open_file(source) as stream:
            return read_file(source, stream, RecentDecodes())
    except (OSError, FileChanged, NotATokenizerFile) as error:
        return unreadable_file(source, str(error) or "it changed while it was read")
