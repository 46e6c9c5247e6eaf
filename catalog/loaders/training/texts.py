"""Renders many conversations at once, each with the template that it calls for."""

from collections.abc import Sequence

from catalog.core.chat import Conversation
from catalog.core.training import RowProblem
from catalog.loaders.engines.messages import CannotSplit
from catalog.loaders.templates.probed import probe, why_no_prompt
from catalog.loaders.templates.prompts import BoundTemplate
from catalog.loaders.templates.sandbox import Rendered
from catalog.loaders.training.trainer import Trainer


def rendered(
    trainer: Trainer, conversations: Sequence[Conversation]
) -> list[Rendered | RowProblem]:
    """Raise CannotSplit if a template runs away, since it might do so for every row."""
    places: dict[BoundTemplate | str, list[int]] = {}
    for at, conversation in enumerate(conversations):
        places.setdefault(trainer.template_for(conversation), []).append(at)
    found: dict[int, Rendered | RowProblem] = {}
    for template, own in places.items():
        if isinstance(template, str):
            found |= dict.fromkeys(own, RowProblem("not built", template))
            continue
        # The limits grow with the input, so the short probes stop a runaway sooner.
        _checked(probe(template).as_written["question"])
        results = template.render((conversations[at] for at in own), trainer.now)
        found |= zip(own, map(_checked, results), strict=True)
    return [found[at] for at in range(len(conversations))]


def _checked(result: Rendered) -> Rendered | RowProblem:
    if (failure := result.failure) is None:
        return result
    if failure.kind == "ran away":
        raise CannotSplit(why_no_prompt(failure))
    return RowProblem(
        "refused" if failure.kind == "raised" else "not built", why_no_prompt(failure)
    )
