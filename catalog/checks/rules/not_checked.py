"""A model could not be checked, or only in part.

It is an error where a stored model has to be read again and cannot be, where a symbolic link is
broken, where a rule that was selected could not run, where rows of `--data` cannot be tokenized,
and where a setting such as `extra_ids` asks for over 100,000 tokens. It is only `info` where the
files alone cannot show that the tokenizer loads: for custom code, for a config or vocabulary that
is not downloaded or is left to an adapter's base, and for the few classes that need other files,
other packages or more than a text. It is also only `info` for a gap of over 100,000 ids after a
tiktoken vocabulary, and for a chat template that gives no prompt to check: it needs more than a
plain chat, such as audio or a variable of its own, or the sandbox cannot render it as transformers
does, or Jinja cannot parse it in a GGUF file or a file outside a model folder.

Why it matters: The folder may fail to load, or a chat go wrong, although nothing is reported.

Fix: Make the files readable, or load the model once to be sure.
"""

from collections.abc import Iterator

from catalog.checks.analysis.chats import Chat, every_chat, runaway
from catalog.checks.analysis.refusals import loses_every_question, reads_messages, refusal_of
from catalog.checks.rule import rule
from catalog.core.json_values import as_integer
from catalog.core.model import Diagnostic, Severity
from catalog.core.wording import agree, joined, quoted_message
from catalog.loaders.classes import TokenizerClass, traits
from catalog.loaders.classes.tokenizer_class import LONGEST_SERIES, Series
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probes import PROBES

_UNCHECKED = "so tokcat could not check that the tokenizer loads"


@rule("error", needs=())
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if model.is_folder:
        yield from _about_loading(model)
    if model.has_unfilled_gaps:
        yield Diagnostic(
            file=model.settings_file,
            key=None,
            message=(
                f"The added tokens skip over {LONGEST_SERIES:,} ids. Loading fills those with "
                "placeholders and tokcat does not, so the vocabulary size is unknown."
            ),
            fix="correct the added tokens' ids, or ask AutoTokenizer for them",
            severity="info",
        )
    yield from _about_templates(model)


def _about_templates(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in every_chat(model):
        if message := _why_no_prompts(model, chat):
            yield Diagnostic(
                **chat.place,
                message=message,
                fix="render a chat with it, and look at how it begins and how a turn ends",
                severity="info",
                hides="templates",
            )


def _why_no_prompts(model: ModelFacts, chat: Chat) -> str | None:
    probed = chat.probed
    marker_rule = "gguf-marker-not-special" if model.gguf else "stop-token-missing"
    rules = f"double-bos, {marker_rule} and the other rules about prompts could not check"
    if probed.syntax_error:
        cause = quoted_message(probed.syntax_error[1])
        told = f"Jinja cannot parse the {chat.title} ({cause}), so {rules} it."
        return None if model.is_folder else told
    if runaway(probed):
        return None
    if (refusal := refusal_of(model, chat)) and refusal.is_total:
        cause = quoted_message(refusal.failure.cause)
        told = f"The {chat.title} needs more than a plain chat ({cause}), so {rules} it."
        return told if refusal.needs_more else None
    if loses_every_question(probed) and reads_messages(probed):
        return f"The {chat.title} writes nothing of a user's plain text, so {rules} it."
    failures = {name: result.failure for name, result in probed.results.items()}
    unknown = {name: f for name, f in failures.items() if f and f.kind == "unsupported"}
    if not unknown:
        return None
    name, failure = next(iter(unknown.items()))
    told = f"tokcat's sandbox cannot render the {chat.title} as transformers does"
    if name == "question":
        return f"{told} ({quoted_message(failure.cause)}), so {rules} it."
    return (
        f"{told} for a conversation with {PROBES[name].description} "
        f"({quoted_message(failure.cause)}), so no rule checked that prompt."
    )


def _about_loading(model: ModelFacts) -> Iterator[Diagnostic]:
    class_, file = model.choice.v5, model.settings_file
    if model.custom_code:
        message = f"auto_map points to custom code, which tokcat never runs, {_UNCHECKED}."
        fix = "read that code, and load the folder with trust_remote_code=True"
        yield _gap(file, "auto_map", message, fix)
    elif absent := _not_downloaded(model):
        message = (
            f"{joined(absent)} {agree(len(absent), 'is', 'are')} not downloaded, {_UNCHECKED}."
        )
        yield _gap(absent[0], None, message, f"download {joined(absent)}")
    elif model.is_adapter and model.folder.config and not model.tokenizer.vocabulary_source:
        message = (
            "The adapter has no vocabulary of its own, and relies on its base model's, "
            f"{_UNCHECKED}."
        )
        fix = "load the tokenizer from the base model, or copy its vocabulary here"
        yield _gap(file, None, message, fix)
    elif class_ and (series := _too_long_series(model, class_)):
        message = (
            f"{series.key} asks for over {LONGEST_SERIES:,} tokens, which is past tokcat's limit, "
            f"{_UNCHECKED}. tokcat reads it as {series.default}."
        )
        yield _gap(file, series.key, message, f"correct {series.key} in {file}", "error")
    elif class_ and (why := _why_out_of_reach(model, class_)):
        message = f"{class_.name} {why}, {_UNCHECKED}."
        fix = "load the folder with AutoTokenizer yourself, to see that it works"
        yield _gap(file, "tokenizer_class", message, fix)


def _gap(
    file: str, key: str | None, message: str, fix: str, severity: Severity = "info"
) -> Diagnostic:
    return Diagnostic(
        file=file, key=key, message=message, fix=fix, severity=severity, hides="loading"
    )


def _too_long_series(model: ModelFacts, class_: TokenizerClass) -> Series | None:
    for part in (*class_.layout.head, *class_.layout.tail, *class_.additional):
        count = as_integer(model.settings.get(part.key)) if isinstance(part, Series) else None
        if isinstance(part, Series) and count and count > LONGEST_SERIES:
            return part
    return None


def _why_out_of_reach(model: ModelFacts, class_: TokenizerClass) -> str | None:
    if class_.reads == "unread":
        return "has files that tokcat does not read"
    cuts_words = model.settings.get("word_tokenizer_type") in ("mecab", "sudachi", "jumanpp")
    if traits.NEED_OTHER_PACKAGES(class_) or cuts_words:
        return "needs a package that transformers does not install"
    return "needs more than plain text as its input" if traits.NEED_MORE_THAN_TEXT(class_) else None


def _not_downloaded(model: ModelFacts) -> list[str]:
    """Return the files that loading would open, if they were here."""
    opened = {"tokenizer_config.json"}
    if model.tokenizer.vocabulary_source is None:
        opened |= {"tokenizer.json", "tokenizer.model"}
        opened |= {class_.own_file for class_ in model.choice.classes if class_.own_file}
    return sorted(opened & model.files.not_downloaded)
