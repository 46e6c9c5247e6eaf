"""The default chat template differs between files.

Compares the default chat templates of chat_template.jinja, chat_template.json,
tokenizer_config.json and the processor's config. A tokenizer takes the Jinja file and else its own
config, while a processor takes its own config, then chat_template.json, then the Jinja file. Line
ends, trailing white space and named templates do not count.

Why it matters: One program builds another prompt than the next, perhaps without the images.

Fix: Keep the same template in every file.
"""

from collections.abc import Iterator

from catalog.checks.rule import rule
from catalog.core.chat import DEFAULT_TEMPLATE
from catalog.core.documents import ChatTemplates, ProcessorConfig, TokenizerConfig
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence, joined
from catalog.loaders.facts import ModelFacts


@rule("warning")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    loaded = next((t for t in model.tokenizer.templates if t.name == DEFAULT_TEMPLATE), None)
    if loaded is None or model.gguf:
        return
    others = [file for file, text in _defaults(model) if _plain(text) != _plain(loaded.text)]
    if others:
        yield Diagnostic(
            file=others[0],
            key=None if others[0].lower().endswith(".jinja") else "chat_template",
            message=(
                f"The chat template in {joined(others)} differs from that in {loaded.source}, "
                "which AutoTokenizer uses. Processors and other programs prefer a different file, "
                "so the prompt depends on the loader."
            ),
            evidence=evidence(others, [text for _, text in _defaults(model)]),
            fix=(
                "write the template that the model was trained with into "
                f"{joined([loaded.source, *others])}"
            ),
        )


def _defaults(model: ModelFacts) -> Iterator[tuple[str, str]]:
    for file in model.files.files:
        match file.document:
            case ChatTemplates(templates={"default": text}):
                yield file.name, text
            case TokenizerConfig(templates={"default": text}):
                yield file.name, text
            case ProcessorConfig(values={"chat_template": str(text)}):
                yield file.name, text


def _plain(text: str) -> str:
    """Drop the differences that Jinja does not see, such as the kind of line end."""
    return text.replace("\r\n", "\n").rstrip()
