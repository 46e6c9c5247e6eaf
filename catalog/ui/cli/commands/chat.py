"""`tokcat chat` and `tokcat templates`."""

import json
from typing import Annotated, Any

import typer

import catalog
from catalog.core.text import printable
from catalog.ui.cli.failures import BAD_NEWS
from catalog.ui.cli.options import (
    Db,
    Field,
    Format,
    Limit,
    Models,
    Raw,
    ResponseTemplate,
    Targets,
    max_length_option,
)
from catalog.ui.cli.output import Output

_NAMES_EACH = 5
# People type these as they would in Python, and the text "False" would count as true.
_PYTHON_WORDS = {"True": True, "False": False, "None": None}


def chat(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]",
            help='JSON: a list of messages, or {"messages": […], "tools": […]}; - for stdin. '
            "By default a short sample. With --row, a dataset.",
            show_default=False,
        ),
    ] = None,
    model: Targets = None,
    template: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use the template that has this name.")
    ] = None,
    var: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE",
            help="Give the template a variable, as JSON or else as text; may be repeated.",
        ),
    ] = None,
    no_generation_prompt: Annotated[
        bool,
        typer.Option(
            "--no-generation-prompt", help="Set add_generation_prompt=False, as in training."
        ),
    ] = False,
    tokens: Annotated[
        bool, typer.Option("--tokens", help="Give the ids too, and mark those that are trained on.")
    ] = False,
    row: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Show this row of a dataset, as it is trained on."),
    ] = None,
    field: Field = None,
    max_length: Annotated[
        int | None, max_length_option("Give the row's ids, truncated to N.")
    ] = None,
    response_template: ResponseTemplate = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Show the prompt that each model is fed for a conversation.

    Models that agree are shown together; --limit 0 shows every prompt and name. A model may be an
    earlier version, as in prod@{1}. --tokens needs the `text` extra, or llama.cpp for a GGUF
    file. The exit status is 1 if no model gives a prompt, or with --tokens any ids.

    \b
    Examples:
      tokcat chat
      tokcat chat examples/conversation.json --model 'acme/*' --var enable_thinking=false
      tokcat chat --model heron-chat --no-generation-prompt --tokens
      tokcat chat examples/support-chats.jsonl --row 2 --model heron-chat --tokens
    """
    from catalog.records import Prompt
    from catalog.ui.text import chat as render

    output = Output(format, limit, raw)
    with catalog.Catalog(db) as opened:
        found = opened.chat(
            file,
            model=model or (),
            template=template,
            var=dict(map(_variable, var or ())),
            generation_prompt=not no_generation_prompt,
            tokens=tokens,
            row=row,
            field=field,
            max_length=max_length,
            response_template=response_template,
        )
    names_each = output.names_each(_NAMES_EACH)
    output.records(Prompt, found, lambda: render.prompts(found, output.limit(), names_each))
    if all((each.ids if tokens else each.prompt) is None for each in found):
        raise typer.Exit(BAD_NEWS)


def _variable(assignment: str) -> tuple[str, Any]:
    name, has_value, text = assignment.partition("=")
    if not (has_value and name.isidentifier()):
        example = "such as enable_thinking=false"
        raise catalog.UsageError(
            printable(f"--var takes KEY=VALUE, {example}, not '{assignment}'.")
        )
    try:
        return name, json.loads(text)
    except (ValueError, RecursionError):
        return name, _PYTHON_WORDS.get(text, text)


def templates(
    model: Models = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """List the chat formats, each with what it supports and the models that have it.

    Templates have the same format if they give the same prompts for a fixed set of test
    conversations. They may still differ on others: `tokcat chat` shows the prompts for your own.

    \b
    Examples:
      tokcat templates
      tokcat templates --model 'acme/*'
    """
    from catalog.records import FormatGroup
    from catalog.ui.text import chat_formats

    output = Output(format, limit, raw)
    names_each = output.names_each(_NAMES_EACH)
    found = catalog.Catalog(db).templates(model, limit=output.limit(), names_each=names_each)
    output.records(FormatGroup, found, lambda: chat_formats.formats(found))
