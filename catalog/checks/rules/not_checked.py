from collections.abc import Iterator

from catalog.checks.loading import classes
from catalog.checks.rule import RuleDefinition
from catalog.checks.subject import Subject
from catalog.checks.wording import agree, joined, quoted_message
from catalog.domain.model import Defect
from catalog.resolve import TokenizerClass
from catalog.resolve.classes.tokenizer_class import LONGEST_SERIES, Series
from catalog.resolve.values import as_integer

_UNCHECKED = "so it was not checked that the folder loads"


def check(model: Subject) -> Iterator[Defect]:
    if model.is_folder:
        yield from _about_loading(model)
    if model.has_unfilled_gaps:
        yield Defect(
            file=model.settings_file,
            key=None,
            message=(
                f"The added tokens skip over {LONGEST_SERIES:,} ids. Loading fills those with "
                "placeholders and the catalog does not, so its size is unknown."
            ),
            fix="correct the added tokens' ids, or ask AutoTokenizer for them",
        )
    yield from _about_templates(model)


def _about_templates(model: Subject) -> Iterator[Defect]:
    for template, outline in model.templates:
        if outline.is_too_intricate:
            cause = "The chat template has too many paths or levels to follow"
            rules = [
                "double-bos",
                "gguf-marker-not-special" if model.gguf else "stop-token-missing",
            ]
        elif outline.syntax_error and not model.is_folder:
            cause = (
                f"Jinja cannot parse the chat template ({quoted_message(outline.syntax_error[1])})"
            )
            rules = [
                "double-bos",
                "template-token-unknown",
                *["gguf-marker-not-special"] * bool(model.gguf),
            ]
        else:
            continue
        yield Defect(
            file=template.source,
            key=model.template_key(template),
            message=f"{cause}, so {joined(rules)} could not check it.",
            fix="render a chat with it, and look at how it begins and how a turn ends",
        )


def _about_loading(model: Subject) -> Iterator[Defect]:
    class_, file = model.choice.current, model.settings_file
    if model.custom_code:
        message = f"auto_map names code of the model's own, which is never run, {_UNCHECKED}."
        fix = "read that code, and load the folder with trust_remote_code=True"
        yield Defect(file=file, key="auto_map", message=message, fix=fix)
    elif absent := _not_downloaded(model):
        message = (
            f"{joined(absent)} {agree(len(absent), 'is', 'are')} not downloaded, {_UNCHECKED}."
        )
        yield Defect(file=absent[0], key=None, message=message, fix=f"download {joined(absent)}")
    elif model.is_adapter and model.folder.config and not model.tokenizer.vocabulary_source:
        message = f"The adapter leaves its vocabulary to its base model, {_UNCHECKED}."
        fix = "load the tokenizer from the base model, or copy its vocabulary here"
        yield Defect(file=file, key=None, message=message, fix=fix)
    elif class_ and (why := _why_out_of_reach(model, class_)):
        message = f"{class_.name} {why}, {_UNCHECKED}."
        fix = "load the folder with AutoTokenizer"
        yield Defect(file=file, key="tokenizer_class", message=message, fix=fix)


def _why_out_of_reach(model: Subject, class_: TokenizerClass) -> str | None:
    if class_.reads == "unread":
        return "has files that the catalog does not read"
    for part in (*class_.layout.head, *class_.layout.tail, *class_.additional):
        if (
            isinstance(part, Series)
            and (as_integer(model.settings.get(part.key)) or 0) > LONGEST_SERIES
        ):
            return f"gets {part.key} over {LONGEST_SERIES:,}, which is read as {part.default}"
    cuts_words = model.settings.get("word_tokenizer_type") in ("mecab", "sudachi", "jumanpp")
    if classes.NEED_OTHER_PACKAGES(class_) or cuts_words:
        return "needs a package that transformers does not install"
    return "encodes more than a text" if classes.NEED_MORE_THAN_TEXT(class_) else None


def _not_downloaded(model: Subject) -> list[str]:
    """The files that loading would open, if they were here."""
    opened = {"tokenizer_config.json"}
    if model.tokenizer.vocabulary_source is None:
        opened |= {"tokenizer.json", "tokenizer.model"}
        opened |= {class_.own_file for class_ in model.choice.classes if class_.own_file}
    return sorted(opened & model.files.not_downloaded)


RULE = RuleDefinition(
    name="not-checked",
    severity="info",
    summary="Whether the folder loads, or what a chat template writes, could not be checked.",
    explanation=(
        "A folder with no error or warning loads and encodes in transformers 4.57 and 5, unless "
        "this says otherwise. It fires for custom code, for a config or vocabulary that is not "
        "downloaded or is left to an adapter's base, and for the few classes that need other "
        "files, other packages or more than a text. It also fires where a setting such as "
        "`extra_ids`, or the gaps after a tiktoken vocabulary, ask for over 100,000 tokens, "
        "and for a chat template that is "
        "too intricate to follow, or that Jinja cannot parse in a GGUF or loose file. That finding "
        "names the rules that it hinders, and is shown when one of them is selected."
    ),
    consequence="The folder may fail to load, or a chat go wrong, although nothing is reported.",
    fix="Load it once, or render a chat, to be sure.",
    check=check,
)
