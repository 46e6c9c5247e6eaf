"""The benchmarks of `tokcat chat`, and of probing templates at ingest."""

import json
import statistics
import sys

from benchmarks.agreement import agree
from benchmarks.programs import Program
from benchmarks.report import Result, Row, duration, faster, spread
from benchmarks.timing import Run, interleave, peer, run, scaled, start_up_and_loop
from benchmarks.workspace import CatalogFile, Workspace, require

_MOST_SHARE = 0.05
_REQUEST = {
    "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Is it raining?"},
        {"role": "assistant", "content": "Where?"},
        {"role": "user", "content": "In Bergen."},
    ],
    "tools": [{"type": "function", "function": {"name": "weather", "parameters": {}}}],
}
# Two whole ingests differ by more than probing takes, so it is timed inside one.
_TIMING_INGEST = """
import json, sys, time
from catalog import Catalog
from catalog.loaders.templates.probed import ProbedTemplate

probe, spent = ProbedTemplate.__init__, []

def timed(self, bound):
    start = time.perf_counter()
    probe(self, bound)
    self.format
    spent.append(time.perf_counter() - start)

ProbedTemplate.__init__ = timed
Catalog(sys.argv[1]).ingest(sys.argv[2], jobs=1)
print(json.dumps({"templates": len(spent), "seconds": sum(spent)}))
"""


def chat(space: Workspace) -> Result:
    require("transformers")
    tree = space.chat_models
    (conversation := space.folder / "conversation.json").write_text(json.dumps(_REQUEST))
    # The templates take turns, so the first models have one each.
    sample = tree.models[: len({model.template for model in tree.models})]
    job = space.folder / "chat.json"
    folders = [str(tree.root / model.name) for model in sample]
    job.write_text(json.dumps({"conversation_file": str(conversation), "folders": folders}))

    def render(program: Program) -> Run:
        catalog = space.filled_catalog(tree, program)
        return program("chat", conversation, "--db", catalog.path, "--format", "json")

    ours, loop = space.in_turns([render], lambda: peer("apply_chat_template", job))
    prompts = {row["model"]: row["prompt"] for row in ours.last.json() if row["prompt"]}
    agree("the models with a prompt", {"models": len(prompts)}, {"models": len(tree.models)})
    agree(
        "prompts against apply_chat_template",
        {model.name: prompts[model.name] for model in sample},
        {m.name: text for m, text in zip(sample, loop.last.json()["prompts"], strict=True)},
    )
    _, looping = start_up_and_loop(loop)
    for_all = scaled(loop, len(tree.models) / len(sample))
    work = f"`chat` over {len(tree.models):,} chat models with {len(sample)} templates"
    note = (
        f"Chat models: the loop rendered {len(sample)}, one for each template, in"
        f" {duration(looping)}, which is scaled to all; its start-up counts once. The ingest is"
        " not in tokcat's time."
    )
    return Result([faster(work, ours, "AutoTokenizer loop, scaled", for_all, times=50)], [note])


def probing(space: Workspace) -> Result:
    file = CatalogFile(space.folder / "probing.db")

    def ingest() -> Run:
        file.path.unlink(missing_ok=True)
        return run(sys.executable, "-P", "-c", _TIMING_INGEST, file.path, space.real)

    [timing] = interleave(space.repeat, ingest)
    probes = [each.json()["seconds"] for each in timing.runs]
    rests = [each.seconds - each.json()["seconds"] for each in timing.runs]
    spent, rest = statistics.median(probes), statistics.median(rests)
    share = spent / rest
    row = Row(
        f"probing {timing.last.json()['templates']} templates in the real folders' first ingest",
        duration(spent),
        f"the rest of it: {duration(rest)}",
        f"{share:.1%}{spread(probes, rests, '.1%')}",
        f"at most {_MOST_SHARE:.0%}",
        share <= _MOST_SHARE,
    )
    note = (
        "Probing is timed inside an ingest with `--jobs 1`. It includes importing Jinja, starting"
        " the sandbox, and parsing each template."
    )
    return Result([row], [note])
