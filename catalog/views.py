"""The public views, for queries written in SQLAlchemy. `Catalog.schema` describes their columns."""

from catalog.db.views import VIEWS as _VIEWS

models = _VIEWS["models"]
tokens = _VIEWS["tokens"]
roles = _VIEWS["roles"]
declared_ids = _VIEWS["declared_ids"]
settings = _VIEWS["settings"]
files = _VIEWS["files"]
findings = _VIEWS["findings"]
chat_templates = _VIEWS["chat_templates"]
stop_tokens = _VIEWS["stop_tokens"]
added_tokens = _VIEWS["added_tokens"]
vocabularies = _VIEWS["vocabularies"]
aliases = _VIEWS["aliases"]
history = _VIEWS["history"]
