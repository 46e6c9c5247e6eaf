"""What one template writes for the probes, and the facts that rules and the catalog read off it."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import msgspec
from msgspec.structs import replace

from catalog.core.chat import ChatFormat, Conversation, Handling
from catalog.core.text import printable
from catalog.core.tokenizer import Role, Template
from catalog.core.wording import joined, quoted_message
from catalog.loaders.templates import probes
from catalog.loaders.templates.probes import ANSWER, PROBES, QUESTION, SECOND_QUESTION
from catalog.loaders.templates.prompts import BoundTemplate, bind
from catalog.loaders.templates.sandbox import Failure, Rendered
from catalog.loaders.templates.turns import MARKER, Cutter, Ending, between, marks_part_of_a_turn

# Each column of a format: the probe that shows it, and the text that must reach the prompt.
_SHOWN_BY = {
    "system": ("system", probes.SYSTEM),
    "tools": ("tools", probes.TOOL_NAME),
    "tool_calls": ("tool result", probes.TOOL_ARGUMENT),
    "tool_results": ("tool result", probes.TOOL_RESULT),
    "reasoning": ("reasoning", probes.REASONING),
    "earlier_reasoning": ("earlier reasoning", probes.REASONING),
    "reasoning_content": ("reasoning content", probes.REASONING),
    "system_in_training": ("system and answer", probes.SYSTEM),
}
_WORD = re.compile(r"[^\W\d_]+")
_UNSPACED_PHRASE = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{4}")  # Thai, Lao, Japanese, Chinese
_HEADER_WORDS = {"system", "developer", "user", "human", "instruction"}
_LONGEST_CAUSE = 300
_MOST_CACHED_CHARACTERS = 50_000_000


class ProbedTemplate:
    """Probes reach only some branches of a template, so `markers` comes from its source."""

    def __init__(self, bound: BoundTemplate, *, gives_tools: bool = False) -> None:
        self.bound = bound
        self._gives_tools = gives_tools
        self.as_written = self._render(in_parts=False)
        """What comes of each probe, by its name."""
        self.needs_parts = not self._has(self.as_written["question"], QUESTION) and self._has(
            self.as_written["parts"], QUESTION
        )
        """Whether it loses or refuses content that is a string, as some for images do."""
        self.results = self._render(in_parts=True) if self.needs_parts else self.as_written
        """The same, with the content in the form that the template reads."""
        self.markers, self.syntax_error = _read_source(bound.text)
        self.cutter = Cutter(token for _, token in bound.tokens)

    def _render(self, *, in_parts: bool) -> Mapping[str, Rendered]:
        conversations = [self._adapted(probe.conversation, in_parts) for probe in PROBES.values()]
        return dict(zip(PROBES, self.bound.render(conversations, probes.DATE), strict=True))

    def _adapted(self, conversation: Conversation, in_parts: bool) -> Conversation:
        conversation = probes.with_tools(conversation) if self._gives_tools else conversation
        return probes.in_parts(conversation) if in_parts else conversation

    def render(self, conversation: Conversation) -> Rendered:
        """Render one more conversation as the probes were. It is no part of the format."""
        return self.bound.render([self._adapted(conversation, self.needs_parts)], probes.DATE)[0]

    @cached_property
    def with_tools(self) -> "ProbedTemplate":
        """The same with tools in every probe, as a template named `tool_use` always gets them."""
        return ProbedTemplate(self.bound, gives_tools=True)

    @staticmethod
    def _has(result: Rendered, text: str) -> bool:
        return text in (result.text or "")

    def prompt(self, probe: str) -> str | None:
        return self.results[probe].text

    @cached_property
    def built_markers(self) -> tuple[str, ...]:
        """The markers of plain chats that the source puts together, as from `<|` and a role."""
        prompts = "\n".join(self.prompt(p) or "" for p in ("second question", "system and answer"))
        known = {*self.markers, *(token for _, token in self.bound.tokens)}
        return tuple(m for m in dict.fromkeys(MARKER.findall(prompts)) if m not in known)

    @cached_property
    def obstacle(self) -> Failure | None:
        """The first failure that leaves it unknown what transformers writes for a probe."""
        results = (*self.as_written.values(), *self.results.values())
        return next((r.failure for r in results if r.failure and r.failure.kind != "raised"), None)

    @property
    def always_raises(self) -> bool:
        return all(r.failure and r.failure.kind == "raised" for r in self.as_written.values())

    def handling(self, part: str) -> Handling | None:
        """Return what becomes of a part of a conversation, named as its column is."""
        probe, text = _SHOWN_BY[part]
        result = self.results[probe]
        if result.failure:
            return "refused" if result.failure.kind == "raised" else None
        return "kept" if self._has(result, text) else "dropped"

    @property
    def needs_string_arguments(self) -> bool:
        as_string = self._has(self.results["tool call as text"], probes.TOOL_ARGUMENT)
        return as_string and self.handling("tool_calls") != "kept"

    def starts_with_bos(self, bos: str) -> bool:
        openings = (self.prompt("question"), self.prompt("tools"))
        return next(filter(None, openings), "").lstrip().startswith(bos)

    @cached_property
    def opening(self) -> str | None:
        """What comes before the first question if there is no system message."""
        return between(self.prompt("question"), None, QUESTION)

    @cached_property
    def closing(self) -> str | None:
        """What ends the last answer of a finished conversation."""
        tail = between(self.prompt("answer"), ANSWER, None)
        return tail and tail.removesuffix(self.forced_header or "")

    @cached_property
    def forced_header(self) -> str | None:
        """The start of one more answer, if the template writes it even after the last answer."""
        tail = between(self.prompt("answer"), ANSWER, None)
        gap = between(self.prompt("second question"), ANSWER, SECOND_QUESTION)
        asked = between(self.prompt("question"), QUESTION, None)
        if not (tail and gap and asked) or self.prompt("question") != self.prompt("bare question"):
            return None
        end, _ = self.cutter.end_and_start(gap, self.opening or "", "")
        end = end or self.cutter.pieces(gap)[0]
        header = tail.removeprefix(end).lstrip()
        # An eos after the last turn also follows both, but starts no answer.
        is_header = header and header.strip() in (self._before_answer or "")
        return header if is_header and asked.endswith(header) else None

    @cached_property
    def _before_answer(self) -> str | None:
        # Some templates put an empty reasoning block before the last answer, but not before others.
        gaps = (between(self.prompt(p), QUESTION, ANSWER) for p in ("second question", "answer"))
        return next((gap for gap in gaps if gap is not None), None)

    @cached_property
    def after_answer(self) -> tuple[str, str] | None:
        """What ends the turn of an earlier answer, and what then starts the user's turn."""
        gap = between(self.prompt("second question"), ANSWER, SECOND_QUESTION)
        if gap is None:
            return None
        return self.cutter.end_and_start(gap, self.opening or "", self.closing or "")

    @cached_property
    def assistant_start(self) -> str | None:
        if (gap := self._before_answer) is None:
            return None
        # A template that writes the header straight after a question shows no end of that turn.
        user_ends = between(self.prompt("bare question"), QUESTION, None), self.closing
        starts = (self.cutter.after_shared(gap, end or "") for end in user_ends)
        return next((start for start in starts if start.strip()), gap)

    def endings(self, *, plain: bool = False) -> Iterator[Ending]:
        """Yield each way that an assistant's turn ends. `plain` leaves out tool calls."""
        tails = [self.after_answer and self.after_answer[0], self.closing]
        if self.closing is None:
            # A template for tool use may refuse every conversation that has no tools.
            tails.append(between(self.prompt("tool answer"), ANSWER, None))
        if not plain:
            tails.append(between(self.prompt("tool call"), probes.TOOL_ARGUMENT, None))
        for tail in dict.fromkeys(tail for tail in tails if tail is not None):
            pieces = self.cutter.ending(tail)
            yield Ending(
                *([p for p in ps if not (plain and marks_part_of_a_turn(p))] for ps in pieces)
            )

    @cached_property
    def format(self) -> ChatFormat:
        why_unknown = self._why_no_format()
        # A stand-in for an unknown token would show in the markers.
        has_texts = not self.bound.unknown
        return ChatFormat(
            format=None if why_unknown else self._digest(),
            **{part: self.handling(part) for part in _SHOWN_BY},
            adds_system_prompt=self._adds_system_prompt(),
            needs_parts=None if self.obstacle else self.needs_parts,
            needs_string_arguments=None if self.obstacle else self.needs_string_arguments,
            user_start=self.after_answer[1] if has_texts and self.after_answer else None,
            assistant_start=self.assistant_start if has_texts else None,
            assistant_end=self.closing if has_texts else None,
            why_unknown=why_unknown,
        )

    def _why_no_format(self) -> str | None:
        if self.obstacle:
            return why_no_prompt(self.obstacle)
        if self.always_raises and (failure := self.as_written["question"].failure):
            cause = quoted_message(failure.cause)
            return f"the template raises an error for every test conversation: {cause}"
        return why_unbound(self.bound)

    def _digest(self) -> str:
        prompts = [
            [r.text for r in results.values()] for results in (self.as_written, self.results)
        ]
        return hashlib.sha256(msgspec.msgpack.encode(prompts)).hexdigest()[:12]

    def _adds_system_prompt(self) -> bool | None:
        """Return whether the first question has a phrase before it that a later one has not."""
        if self.opening is None:
            return None
        usual = self._words("".join(self.after_answer or ())) | _HEADER_WORDS
        words = self._words(self.opening) - usual
        # One word is the header of an empty system message, or a token without brackets.
        return len(words) > 1 or any(map(_UNSPACED_PHRASE.search, words))

    def _words(self, text: str) -> set[str]:
        return set(_WORD.findall(" ".join(self.cutter.ending(text).words).lower()))


def why_no_prompt(failure: Failure) -> str:
    what = {
        "raised": "the template raises an error",
        "ran away": "the template was stopped",
        "unsupported": "the sandbox cannot render the template as transformers does",
    }[failure.kind]
    where = f" at line {failure.line}" if failure.line else ""
    return f"{what}{where}: {printable(failure.cause[:_LONGEST_CAUSE])}"


def why_unbound(bound: BoundTemplate) -> str | None:
    if not bound.unknown:
        return None
    return f"the template uses {joined(bound.unknown)}, which no readable file gives"


def _read_source(text: str) -> tuple[tuple[str, ...], tuple[int | None, str] | None]:
    """Return the markers that a template can write, or the line and reason of its syntax error."""
    # Most models have no template, and should not pay for importing Jinja.
    from catalog.loaders.templates import literals, syntax

    if isinstance(tree := syntax.parse(text), syntax.Invalid):
        return (), tree
    written = literals.written_literals(tree)
    return tuple(dict.fromkeys(m for literal in written for m in MARKER.findall(literal))), None


class _Cache:
    """Keeps each template's probes. It counts characters, since a hostile one writes megabytes."""

    def __init__(self) -> None:
        self._probed: dict[BoundTemplate, ProbedTemplate] = {}
        self._characters = 0

    def __call__(self, bound: BoundTemplate) -> ProbedTemplate:
        if found := self._probed.get(bound):
            return found
        if self._characters > _MOST_CACHED_CHARACTERS:
            self._probed, self._characters = {}, 0
        found = self._probed[bound] = ProbedTemplate(bound)
        self._characters += len(bound.text) + sum(len(r.text or "") for r in found.results.values())
        return found


probe = _Cache()


def with_formats(templates: Sequence[Template], roles: Sequence[Role]) -> tuple[Template, ...]:
    return tuple(replace(each, format=probe(bind(each.text, roles)).format) for each in templates)
