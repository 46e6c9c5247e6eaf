"""A model could not be compared with its base, or only in part.

Fires when the base that an adapter records is neither on disk nor in the catalog, or cannot be
read; when either model has no known vocabulary; when the files cannot show that both split text
alike, as for a GGUF file or custom code; and when the base has no config that gives its embedding
size or stop ids. It names what was not checked.

Why it matters: A fault that shows only in comparison with the base goes unreported.

Fix: Give the base with `--base`, or ingest it.
"""

from collections.abc import Iterator

from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import joined, shown


@rule("info", needs=())
def check(pair: FineTune) -> Iterator[Diagnostic]:
    if pair.why_no_base:
        yield Diagnostic(
            file="adapter_config.json",
            key="base_model_name_or_path",
            message=(
                f"The adapter was not compared with its base model, {shown(pair.base_name)}, "
                f"which {pair.why_no_base}. So it is unknown whether its token ids, special "
                "tokens and stop ids match the base's, and whether its tokens fit the base's "
                "embedding."
            ),
            fix="give the base with --base (a name, a path or hf://org/model), or ingest it",
            hides="base",
        )
    elif gaps := list(_gaps(pair)):
        has_ids = pair.base.tokenizer.vocabulary and pair.tuned.tokenizer.vocabulary
        yield Diagnostic(
            hides=None if has_ids else "base_ids",
            file=None,
            key=None,
            message=(
                f"These were not compared with {pair.the_base}: "
                f"{'; '.join(what for what, _ in gaps)}."
            ),
            fix=f"check again with {joined(how for _, how in gaps)}",
        )


def _gaps(pair: FineTune) -> Iterator[tuple[str, str]]:
    """Yield what was not checked and why, with what it would take."""
    base, tuned = pair.base.tokenizer, pair.tuned.tokenizer
    whole_base = "a --base that has its tokenizer files"
    if not (base.vocabulary or base.listed or base.roles):
        yield "token ids and special tokens, because the base has no tokenizer", whole_base
    elif not base.vocabulary:
        yield "the ids of ordinary tokens, because the base's vocabulary is not known", whole_base
    elif not tuned.vocabulary:
        yield (
            "the ids of ordinary tokens, because this model's vocabulary is not known",
            "the vocabulary that it was trained with in its folder",
        )
    elif why := pair.why_pipeline_not_compared:
        yield f"how text is split, because {why}", "`tokcat diff --probe`"
    if base.templates and not pair.are_templates_known:
        yield "chat templates, because they are not known", "all of its files in its folder"
    with_config = "a --base that has its config.json"
    if pair.adapter and not base.embedding_rows:
        yield "the embedding size, because the base does not state it", with_config
    if not pair.base.stop_ids and not pair.base.file_of("model_config", "gguf"):
        yield "stop ids, because the base states none", with_config
