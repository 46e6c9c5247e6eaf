"""A message has a role that the chat template does not know.

The known roles are system, user, assistant and tool, and any other role that the template tests
for. `human` and `gpt` are renamed only in ShareGPT's format (`conversations`, with `from` and
`value`). Inside `messages`, trainers pass them on as they are. The severity is error if the
template raises an exception for the role.

Why it matters: The template writes a header that the model has never seen, or leaves the message
out. No turn counts as the assistant's, so training on answers alone learns nothing.

Fix: Rename the roles.
"""

from collections.abc import Iterator

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.dataset import Chat
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow
from catalog.core.wording import shown

_LONGEST_SHOWN = 24
_MEANT = {
    **dict.fromkeys(("human", "prompter", "question", "user"), "user"),
    **dict.fromkeys(("gpt", "bot", "ai", "model", "chatbot", "answer", "assistant"), "assistant"),
    **dict.fromkeys(("observation", "function", "function_response", "ipython", "tool"), "tool"),
    **dict.fromkeys(("developer", "system"), "system"),
}


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    chats = (sample for sample in row.row.samples if isinstance(sample, Chat))
    roles = dict.fromkeys(each["role"] for chat in chats for each in chat.conversation.messages)
    unknown = [role for role in roles if role not in training.model.known_roles][:3]
    if unknown and (row.problem is None or row.problem.kind == "refused"):
        has = f"it has the {'roles' if unknown[1:] else 'role'} {', '.join(map(_shown, unknown))}"
        example = f"{has}, and {row.problem.cause}" if row.problem else has
        kind = "refused" if row.problem else "unknown"
        yield Fault(lambda: example, kind, ", ".join(map(_renaming, unknown)))


def _renaming(role: str) -> str:
    meant = _MEANT.get(role.strip().lower(), "system, user, assistant or tool")
    return f"{_shown(role)} to {meant}"


def _shown(role: str) -> str:
    return shown(role if len(role) <= _LONGEST_SHOWN else f"{role[:_LONGEST_SHOWN]}…")


@data_rule("error", find)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    is_refused = fault.kind == "refused"
    verb = "refuses" if is_refused else "does not know"
    yield fault.diagnostic(
        f"a message has a role that the chat template {verb}",
        f"rename {fault.found.subject}",
        "error" if is_refused else "warning",
    )
