"""The commands that look things up: models, show, tokens, search and shared."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

import catalog
from catalog.core.choices import Others, RoleSource, SharedBy
from catalog.ui.cli.options import (
    Added,
    Db,
    Format,
    Limit,
    ModelName,
    Models,
    Raw,
    Special,
    Timeout,
    complete_model,
    model_argument,
)
from catalog.ui.cli.output import Output, warn

if TYPE_CHECKING:
    from catalog.records import Token
    from catalog.results import Stream

_PAST_EVERY_ID = 2**62
_MEMBER_COLUMNS = ("id", "token", "model", "stale", "source")
_Unknown = Annotated[
    bool,
    typer.Option(
        "--unknown", help="List instead the models for which the answer is unknown, and why."
    ),
]


def models(
    pattern: Annotated[str | None, model_argument("GLOB", "A glob, or a part of a name.")] = None,
    tokenizer_class: Annotated[
        str | None, typer.Option("--class", metavar="CLASS", help="Only this tokenizer class.")
    ] = None,
    pad_id: Annotated[int | None, typer.Option(metavar="N", help="Only with this pad id.")] = None,
    eos_id: Annotated[int | None, typer.Option(metavar="N", help="Only with this eos id.")] = None,
    has_token: Annotated[
        str | None, typer.Option(metavar="TOKEN", help="Only with exactly this token.")
    ] = None,
    unknown: _Unknown = False,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """List the models in the catalog, with their pad and eos tokens and ids.

    --unknown without --pad-id, --eos-id or --has-token lists the models whose tokens are not all
    known.

    \b
    Examples:
      tokcat models
      tokcat models 'acme/*' --pad-id 0
      tokcat models --pad-id 0 --unknown
      tokcat models --has-token '<|im_start|>' --format json
    """
    from catalog.records import Model
    from catalog.ui.text import lists

    output = Output(format, limit, raw)
    found = catalog.Catalog(db).models(
        pattern,
        tokenizer_class=tokenizer_class,
        pad_id=pad_id,
        eos_id=eos_id,
        has_token=has_token,
        limit=None if unknown else output.limit(),
    )
    if not unknown:
        output.records(Model, found, lambda: lists.models(found))
    elif pad_id is None and eos_id is None and has_token is None:
        output.unknown({m.name: m.why_incomplete for m in found if m.why_incomplete})
    else:
        output.unknown(found.unknown_models)


def show(model: ModelName, db: Db = None, format: Format = "table", raw: Raw = False) -> None:
    """Show everything about one model, and where each special token comes from.

    \b
    Examples:
      tokcat show heron-chat
      tokcat show heron-chat --format json
    """
    from dataclasses import fields

    from catalog.ui.text import show as render

    found = catalog.Catalog(db).show(model)
    flat = ((field.name, getattr(found, field.name)) for field in fields(found))
    Output(format, None, raw).one(found, ("key", "value"), flat, lambda: render.show(found))


def _id_range(text: str) -> range:
    if not (match := re.fullmatch(r"(\d{0,18})(-?)(\d{0,18})", text)) or text in ("", "-"):
        raise catalog.UsageError("Write --ids as 7, 100-200 or 32000-.")
    first = int(match[1] or 0)
    last = int(match[3] or _PAST_EVERY_ID) if match[2] else first
    if last < first:
        raise catalog.UsageError("Write --ids with the lower id first.")
    return range(first, last + 1)


def tokens(
    model: ModelName,
    added: Added = False,
    special: Special = False,
    unused: Annotated[
        bool,
        typer.Option(
            "--unused",
            help="Only reserved tokens that have an embedding row and that nothing uses.",
        ),
    ] = False,
    ids: Annotated[
        str | None, typer.Option(metavar="FIRST-LAST", help="Only these ids: 7, 100-200 or 32000-.")
    ] = None,
    decoded: Annotated[
        bool, typer.Option("--decoded", help='Also show the text of each token: " the" for Ġthe.')
    ] = False,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """List one model's tokens with their ids and flags.

    \b
    Examples:
      tokcat tokens heron-chat --added
      tokcat tokens heron-chat --ids 10-20 --format csv
    """
    wanted = None if ids is None else _id_range(ids)
    with catalog.Catalog(db) as opened:
        found = opened.tokens(
            model, added=added, special=special, unused=unused, ids=wanted, decoded=decoded
        )
        hints = ["`tokcat show MODEL` gives its number of tokens."] * (ids is not None)
        _print_tokens(opened, found, Output(format, limit, raw), with_model=False, hints=hints)
        if unused and opened.show(model).embedding_rows is None:
            warn(
                "No file gives the size of this model's embedding, so these ids may be outside it."
            )


def search(
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="Text that a token must contain.")
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Match the whole token.")] = False,
    regex: Annotated[bool, typer.Option("--regex", help="TEXT is a regular expression.")] = False,
    ignore_case: Annotated[bool, typer.Option("--ignore-case", "-i", help="Ignore case.")] = False,
    decoded: Annotated[
        bool,
        typer.Option("--decoded", help='Match and show the text of each token: " the" for Ġthe.'),
    ] = False,
    id: Annotated[int | None, typer.Option("--id", metavar="N", help="Only this id.")] = None,
    role: Annotated[
        str | None,
        typer.Option(
            "--role", metavar="ROLE", help="Only tokens with this role, such as pad or eos."
        ),
    ] = None,
    special: Special = False,
    added: Added = False,
    model: Models = None,
    unknown: _Unknown = False,
    timeout: Timeout = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Find which models have a token, and at which id.

    If nothing matches, it tries looser searches, and says which of them find something.

    \b
    Examples:
      tokcat search im_start
      tokcat search --exact '<pad>'
      tokcat search --decoded --exact ' the'
      tokcat search --id 0 --special
    """
    from catalog.ui.cli.search_hints import search_hints

    output = Output(format, limit, raw)
    asked: dict[str, Any] = {
        "text": text,
        "exact": exact,
        "regex": regex,
        "ignore_case": ignore_case,
        "decoded": decoded,
        "id": id,
        "role": role,
        "special": special,
        "added": added,
        "model": model,
        "timeout": timeout,
    }
    with catalog.Catalog(db) as opened:
        found = opened.search(**asked)
        if unknown:
            output.unknown(found.unknown_models)
        else:
            _print_tokens(opened, found, output, with_model=True, hints=search_hints(opened, asked))


def _print_tokens(
    opened: "catalog.Catalog",
    found: "Stream[Token]",
    output: Output,
    with_model: bool,
    hints: Iterable[str] = (),
) -> None:
    from catalog.records import DecodedToken, Token
    from catalog.ui.text import lists

    stale = {row.name for row in opened.sql("select name from models where stale")}
    met: set[str] = set()

    def noting_stale() -> Iterator[Token]:
        for token in found:
            if token.model in stale:
                met.add(token.model)
            yield token

    table = lists.tokens(found, output.limit(), stale, with_model, hints)
    kind = DecodedToken if "text" in found.columns else Token
    output.records(kind, noting_stale() if stale else found, lambda: table)
    for line in lists.stale_note(sorted(met)):
        warn(line)


def shared(
    role: Annotated[
        str, typer.Argument(metavar="ROLE", help="pad, eos, bos, unk or any other role.")
    ],
    by: Annotated[SharedBy, typer.Option(help="Group by the id, or by the token.")] = "id",
    id: Annotated[
        int | None, typer.Option("--id", metavar="N", help="List this id's group in full.")
    ] = None,
    model: Models = None,
    with_model: Annotated[
        str | None,
        typer.Option(
            "--with",
            metavar="MODEL",
            help="Only the groups that this model is in.",
            autocompletion=complete_model,
        ),
    ] = None,
    source: Annotated[
        RoleSource,
        typer.Option(
            "--from", help="Take the id from the tokenizer, config.json or generation_config.json."
        ),
    ] = "tokenizer",
    others: Annotated[
        Others | None,
        typer.Option(
            help="List instead the models in no group: those that share with no other, have no such"
            " token, or for which it is unknown."
        ),
    ] = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Group the models that share a pad id, or the id of another special token.

    Each model's token is shown, because one id can mean different tokens. With many models,
    each group gets one line.

    \b
    Examples:
      tokcat shared pad
      tokcat shared pad --id 0 --model 'acme/*'
      tokcat shared pad --others none
      tokcat shared eos --by token
      tokcat shared eos --from config --with heron-chat
    """
    from catalog.ui.text import shared as render

    output = Output(format, limit, raw)
    most = None if id is not None and limit is None else output.limit()
    found = catalog.Catalog(db).shared(
        role, by=by, id=id, model=model, with_model=with_model, source=source, limit=most
    )
    if others:
        size, listed = render.others(found, others)
        rows = ((m.id, m.token, m.model, m.stale, m.source, cause) for m, cause in listed)
        table = render.others_table(found, others, size, listed)
        output.rows((*_MEMBER_COLUMNS, "cause"), rows, lambda: table)
        return
    members = (member for group in found.groups for member in group.models)
    flat = ((m.id, m.token, m.model, m.stale, m.source) for m in members)
    output.one(
        found,
        _MEMBER_COLUMNS,
        flat,
        lambda: render.shared(found, id, most, limit is None, with_model),
    )
