"""Rewrites the parts of the manual that come from the product. Run it with `make docs`.

Those are the output in each `console` block, and what stands between `<!-- generated: NAME -->`
and `<!-- end -->`. A test fails if a page is not as this would write it.
"""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, cast, get_args, get_origin, get_type_hints
from unittest.mock import patch

from typer.main import get_command
from typer.testing import CliRunner, Result

from catalog import Catalog
from catalog.ui.cli.app import app

CHECKOUT = Path(__file__).resolve().parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]

_GENERATED = re.compile(r"(?s)(?<=<!-- generated: )(\w+) -->\n.*?(?=<!-- end -->)")
_CONSOLE = re.compile(r"(?ms)(?<=^```console\n).*?(?=^```)")
# A command goes on over several lines while a double quote is open.
_COMMAND = re.compile(r"""(?m)^\$ ((?:[^"'\n]|'[^']*'|"[^"]*")+)$""")


@contextmanager
def beside_the_examples(*, ingested: bool = True) -> Iterator[Path]:
    """Work in a folder that is as `make demo` leaves the checkout."""
    with TemporaryDirectory() as folder, chdir(folder), patch.dict(os.environ):
        os.environ.pop("TOKCAT_DB", None)
        shutil.copytree(CHECKOUT / "examples", "examples")
        if ingested:
            Catalog().ingest("examples", jobs=1)
        yield Path.cwd()


def run(command: str) -> Result:
    program, *arguments = shlex.split(command)
    if program != "tokcat":
        raise ValueError(f"a console block can only run tokcat, not: {command}")
    return CliRunner().invoke(
        app, arguments, prog_name="tokcat", env={"COLUMNS": None}, catch_exceptions=False
    )


# Typer keeps the types of commands and parameters private.
COMMANDS: dict[str, Any] = cast(Any, get_command(app)).commands
_DESCRIBED_ONCE = {"db", "format", "limit", "raw"}


def examples_of(name: str) -> list[str]:
    return re.findall(r"(?m)^ +(tokcat .*)", COMMANDS[name].help)


def _commands() -> Iterator[str]:
    for name, command in COMMANDS.items():
        prose = command.help.partition("\b")[0].strip().split("\n\n")
        yield f"### {name}\n\n{_markdown(' '.join(prose))}\n"
        shown = (each for each in command.params if not each.hidden)
        if own := [each for each in shown if each.name not in _DESCRIBED_ONCE]:
            yield "| takes | meaning |\n|---|---|"
            types = get_type_hints(command.callback)
            for each in own:
                yield f"| `{_usage(each, types[each.name])}` | {_markdown(each.help)} |"
            yield ""
        yield from ("```sh", *examples_of(name), "```\n")


def _usage(parameter: Any, its_type: object) -> str:
    value = "|".join(_choices(its_type)) or parameter.metavar or ""
    if parameter.opts[0].startswith("-"):
        usage = f"{parameter.opts[0]} {value}".strip()
    else:
        usage = value + "..." * (parameter.nargs == -1)
        usage = usage if parameter.required else f"[{usage}]"
    return usage.replace("|", "\\|")


def _choices(its_type: object) -> list[str]:
    if get_origin(its_type) is Literal:
        return list(get_args(its_type))
    return [choice for part in get_args(its_type) for choice in _choices(part)]


def _rules() -> Iterator[str]:
    rules = Catalog().rules()
    yield "| rule | severity | fix | what it finds |\n|---|---|---|---|"
    for rule in rules:
        link, fix = f"[{rule.name}](#{rule.name})", rule.fixable or "advice"
        yield f"| {link} | {rule.severity} | {fix} | {_markdown(rule.summary)} |"
    for rule in rules:
        yield f"\n### {rule.name}\n\n{_markdown(rule.explanation)}\n"
        yield f"- **What goes wrong:** {_markdown(rule.consequence)}"
        yield f"- **Fix ({rule.fixable or 'advice'}):** {_markdown(rule.fix)}"


def _views() -> Iterator[str]:
    described: dict[tuple[tuple[str, str], ...], str] = {}
    for (view, row), of_view in groupby(Catalog().schema(), attrgetter("view", "one_row_per")):
        yield f"### {view}\n\nOne row per {row}.\n"
        columns = tuple((column.column, column.meaning) for column in of_view)
        if (first := described.setdefault(columns, view)) != view:
            yield f"It has the columns of `{first}`.\n"
            continue
        yield "| column | meaning |\n|---|---|"
        yield from (f"| `{column}` | {_markdown(meaning)} |" for column, meaning in columns)
        yield ""


def _markdown(text: str) -> str:
    """Escape what Markdown would obey, outside code spans."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = (re.sub(r"([<|*\[\\])", r"\\\1", part) for part in parts[::2])
    return "`".join(parts)


_SECTIONS: dict[str, Callable[[], Iterator[str]]] = {
    "commands": _commands,
    "rules": _rules,
    "views": _views,
}


def _section(match: re.Match[str]) -> str:
    return f"{match[1]} -->\n" + "\n".join(_SECTIONS[match[1]]()).rstrip() + "\n"


def _transcript(match: re.Match[str]) -> str:
    transcripts = []
    for command in _COMMAND.findall(match[0]):
        result = run(command)
        transcripts.append(f"$ {command}\n{result.stderr}{result.stdout}")
    return "\n".join(transcripts).replace(os.getcwd(), "…")


def refreshed(page: Path) -> str:
    text = page.read_text(encoding="utf-8")
    with beside_the_examples(ingested="$ tokcat ingest examples" not in text):
        return _GENERATED.sub(_section, _CONSOLE.sub(_transcript, text))


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(refreshed(path), encoding="utf-8")
