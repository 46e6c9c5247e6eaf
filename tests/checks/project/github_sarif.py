"""The part of SARIF 2.1.0 that tokcat writes, narrowed to what GitHub's code scanning accepts.

A property that is not listed here fails, so that it is looked up in the standard before it is used.
"""

import gzip
import json
import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Words = Annotated[str, Meta(min_length=1)]
Level = Literal["note", "warning", "error"]
# A relative path or a file: URI, with no colon that could be taken for a scheme's.
Uri = Annotated[str, Meta(pattern=r"(?a)\A(file:///(\w:)?|(?!/))([\w.~/-]|%[0-9A-F]{2})+\Z")]


class Object(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    pass


class Message(Object):
    text: Words

    def __post_init__(self):
        assert not re.search("[{}]", re.sub("{{|}}", "", self.text)), "a brace is not doubled"


class Description(Message):
    text: Annotated[str, Meta(min_length=1, max_length=1024)]


class Configuration(Object):
    level: Level


class Rule(Object):
    id: Annotated[str, Meta(min_length=1, max_length=255)]
    short_description: Description
    full_description: Description
    help: Message
    default_configuration: Configuration


class Driver(Object):
    name: Words
    version: Words
    rules: Annotated[list[Rule], Meta(max_length=25_000)]


class Tool(Object):
    driver: Driver


class Artifact(Object):
    uri: Uri


class Region(Object):
    start_line: Annotated[int, Meta(ge=1)]


class PhysicalLocation(Object):
    artifact_location: Artifact
    region: Region


class LogicalLocation(Object):
    name: str
    kind: str


class Location(Object):
    physical_location: PhysicalLocation
    logical_locations: list[LogicalLocation]


class Result(Object):
    rule_id: Words
    level: Level
    message: Message
    locations: Annotated[list[Location], Meta(min_length=1, max_length=10)]
    partial_fingerprints: dict[Literal["primaryLocationLineHash"], Words] = msgspec.field(
        default_factory=dict
    )


class Run(Object):
    tool: Tool
    results: Annotated[list[Result], Meta(max_length=25_000)]


class Log(Object):
    schema: Words = msgspec.field(name="$schema")
    version: Literal["2.1.0"]
    runs: Annotated[list[Run], Meta(min_length=1, max_length=20)]


def accepted_results(text):
    """Return the results of a log's only run, or fail if GitHub would refuse the log."""
    (run,) = msgspec.json.decode(text, type=Log).runs
    assert len(gzip.compress(text.encode())) <= 10_000_000
    described = sorted(rule.id for rule in run.tool.driver.rules)
    assert described == sorted({result.rule_id for result in run.results})
    return json.loads(text)["runs"][0]["results"]
