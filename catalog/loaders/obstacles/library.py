"""Asks the tokenizers library whether it loads a pipeline, once for each distinct one."""

import json
from functools import lru_cache
from typing import Any

from catalog.core.documents import TokenizerJson
from catalog.core.wording import quoted_message
from catalog.loaders.obstacles.shapes.steps import CHARACTER_MAP, misfit_in
from catalog.loaders.obstacles.shapes.values import Misfit, having
from catalog.loaders.pipeline import Step

# A pipeline with a character map takes 300 kB.
_REMEMBERED = 64


def objection_to(saved: TokenizerJson) -> Misfit | str | None:
    """Return the key that tokenizers 0.x refuses outside the vocabulary, or its own words."""
    model = {**saved.values["model"], "vocab": [] if saved.algorithm == "Unigram" else {}}
    if saved.algorithm == "BPE":
        model["merges"] = []
    return _objection(json.dumps({**saved.values, "model": model}), saved.algorithm)


@lru_cache(_REMEMBERED)
def _objection(text: str, algorithm: str) -> Misfit | str | None:
    import tokenizers

    values = json.loads(text)
    misfit = misfit_in(values, algorithm)
    # 1.x is no judge of what 0.x loads. On a bad character map 0.x panics, and prints that it has.
    if not tokenizers.__version__.startswith("0.") or (misfit and _has_bad_map(values)):
        return misfit
    if algorithm == "Unigram" and not (misfit and misfit.key == "model.unk_id"):
        values["model"]["unk_id"] = None
    try:
        tokenizers.Tokenizer.from_str(json.dumps(values))
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A Rust panic is no Exception.
        return misfit or quoted_message(str(error).partition(" at line ")[0])
    return None


def inserts_at_start(replace: Step) -> bool:
    """Return whether a Replace step puts something before a text, and takes nothing away there."""
    from tokenizers import Regex
    from tokenizers.normalizers import Replace

    match replace:
        case {"pattern": {"String": ""} | {"Regex": ""}, "content": str(content)}:
            return bool(content)
        case {"pattern": {"Regex": str(text)}, "content": str(content)} if content:
            try:
                return bool(Replace(Regex(text), "\0").normalize_str("the").startswith("\0t"))
            except MemoryError:
                raise
            except Exception:  # A bad pattern is another obstacle, and 1.x cannot apply a step.
                return False
    return False


def _has_bad_map(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_has_bad_map, value))
    if not isinstance(value, dict):
        return False
    if value.get("type") == "Precompiled" or "precompiled_charsmap" in value:
        return having(precompiled_charsmap=CHARACTER_MAP)(value, "") is not None
    return any(map(_has_bad_map, value.values()))
