"""The unk token is not in the vocabulary, or is only an added token.

Looks at the `unk_token` or `unk_id` of the model in tokenizer.json, and at the `unk_token` of a
class that builds a WordPiece model, or looks it up in vocab.json as Wav2Vec2's does. An added token
does not count, since the model does not see it. It does not fire for a BPE model that spells any
text in bytes. It is a warning where only transformers 4 fails.

Why it matters: Most texts encode, and the first with an unknown word or character raises an error.

Fix: Use a token of the vocabulary that is not an added one. The suggested fix uses `[UNK]` or
`<unk>`, if there is one.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_token
from catalog.checks.advice.fixes import fix_by
from catalog.checks.advice.obstacles import diagnostic_for
from catalog.checks.causes import Report, unless_reported
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import Obstacle


@rule("error", fixable="unsafe", needs=("files", "loading"), follows=("role-token-missing",))
def check(model: ModelFacts) -> Iterator[Report]:
    for obstacle in model.loaders.obstacles["unk"]:
        yield _finding(model, obstacle)
    for obstacle in model.loaders.obstacles["unk lookup"]:
        yield unless_reported(_finding(model, obstacle), Cause("token", model.role_token("unk")))


def _finding(model: ModelFacts, obstacle: Obstacle) -> Diagnostic:
    file, key, usual = obstacle.file, obstacle.key, obstacle.token
    if not (file and key and usual):
        return diagnostic_for(model, obstacle)
    files = model.role_files("unk") if key == "unk_token" else [file]
    return diagnostic_for(
        model, obstacle, fix_by(model, set_token(model, key, usual, files), "unsafe")
    )
