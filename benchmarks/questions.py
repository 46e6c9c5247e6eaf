"""The questions that are timed, each with the answer that the generator's plan gives."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from benchmarks.trees.plans import Model
from benchmarks.trees.vocabularies import Vocabulary

Facts = Mapping[Any, object]

_EXACT_TOKEN = "<|im_start|>"


@dataclass(frozen=True)
class Question:
    label: str
    arguments: tuple[object, ...]
    facts_in: Callable[[Any], Facts]
    """Picks from the answer as JSON what `truth` holds."""
    truth: Facts


def show(models: list[Model]) -> Question:
    model = next(m for m in reversed(models) if m.has_vocabulary and m.tokenizer.extra)
    return Question(
        "show MODEL",
        ("show", model.name),
        lambda found: {t["token"]: t["id"] for t in found["added_tokens"]},
        model.tokenizer.added,
    )


def search_exact(models: list[Model]) -> Question:
    arguments = "search", "--exact", _EXACT_TOKEN
    truth = _hits(models, lambda token, _: token == _EXACT_TOKEN)
    return Question(f"search --exact '{_EXACT_TOKEN}'", arguments, _tokens_found, truth)


def search_id(models: list[Model]) -> Question:
    """An id that every vocabulary has."""
    wanted = 900
    truth = _hits(models, lambda _, id: id == wanted)
    return Question(f"search --id {wanted}", ("search", "--id", wanted), _tokens_found, truth)


def search_substring(models: list[Model]) -> Question:
    """Return five letters that, like `hello`, a token or two of most vocabularies hold."""
    tokens = _most_used(models).tokenizer.vocabulary.tokens()
    words = (t for t in tokens if len(t) == 5 and t.isascii() and t.isalpha())
    all_tokens = " ".join(tokens)
    text = next(word for word in words if all_tokens.count(word) == 1)
    truth = _hits(models, lambda token, _: text in token)
    return Question("search WORD", ("search", text), _tokens_found, truth)


def models_by_pad_id(models: list[Model]) -> Question:
    return Question(
        "models --pad-id 0",
        ("models", "--pad-id", 0),
        lambda found: {model["name"]: model["pad_token"] for model in found},
        {model.name: model.tokenizer.pad for model in models if model.tokenizer.pad_id == 0},
    )


def shared_pad(models: list[Model]) -> Question:
    by_id = _names_by((model.tokenizer.pad_id, model.name) for model in models)
    groups = {id: names for id, names in by_id.items() if id is not None and len(names) > 1}
    return Question("shared pad", ("shared", "pad"), pad_groups, groups)


def pad_groups(found: Any) -> Facts:
    return {group["id"]: sorted(m["model"] for m in group["models"]) for group in found["groups"]}


def diff(models: list[Model]) -> Question:
    """The hard case: the largest vocabulary against one that numbers nearly every token apart."""
    a = _most_used(models)
    b = max((m for m in models if m.has_vocabulary), key=lambda m: m.tokenizer.vocabulary.size)
    a_ids, b_ids = a.ids(), b.ids()
    truth = {
        "added": len(b_ids.keys() - a_ids.keys()),
        "removed": len(a_ids.keys() - b_ids.keys()),
        "renumbered": sum(b_ids.get(token, id) != id for token, id in a_ids.items()),
    }
    arguments = "diff", a.name, b.name
    return Question("diff A B", arguments, lambda found: {k: found[k] for k in truth}, truth)


def families(models: list[Model]) -> Question:
    members = _names_by((m.tokenizer.vocabulary, m.name) for m in models if m.has_vocabulary)
    truth = {
        names[0]: (base.size, max((v.size for v in members if base.extends(v)), default=0), names)
        for base, names in members.items()
    }

    def facts_in(found: Any) -> Facts:
        sizes = {family["vocabulary"]: family["base_size"] for family in found}
        return {
            min(f["models"]): (f["base_size"], sizes.get(f["extends"], 0), sorted(f["models"]))
            for f in found
        }

    return Question("families", ("families",), facts_in, truth)


def conflicts(models: list[Model]) -> Question:
    holders = Counter(side for model in models for side in model.tokenizer.added.items())
    sides = Counter(token for token, _ in holders)
    return Question(
        "conflicts",
        ("conflicts",),
        lambda found: {(side["token"], side["id"]): side["size"] for side in found},
        {side: size for side, size in holders.items() if sides[side[0]] > 1},
    )


def compat(models: list[Model]) -> Question:
    """A vocabulary that extends A's does not fit: its further merges split words differently."""
    a = _most_used(models)
    truth = {
        model.name: "data"
        for model in models
        if model.has_vocabulary and model is not a
        if model.tokenizer.vocabulary == a.tokenizer.vocabulary
    }
    return Question(
        "compat A", ("compat", a.name), lambda found: {f["model"]: f["use"] for f in found}, truth
    )


def _most_used(models: list[Model]) -> Model:
    """A plan opens with the untouched base of its most popular vocabulary."""
    return models[0]


def _names_by(pairs: Iterable[tuple[Any, str]]) -> dict[Any, list[str]]:
    names = defaultdict(list)
    for key, name in pairs:
        names[key].append(name)
    return {key: sorted(found) for key, found in names.items()}


def _tokens_found(found: Any) -> Facts:
    return Counter((hit["model"], hit["id"], hit["token"]) for hit in found)


def _hits(models: list[Model], matches: Callable[[str, int], bool]) -> Facts:
    in_base: dict[Vocabulary, list[tuple[int, str]]] = {}
    hits: list[tuple[str, int, str]] = []
    for model in models:
        base = model.tokenizer.vocabulary
        found = {(id, token) for token, id in model.tokenizer.added.items() if matches(token, id)}
        if model.has_vocabulary:
            if base not in in_base:
                in_base[base] = [(id, t) for id, t in enumerate(base.tokens()) if matches(t, id)]
            found.update(in_base[base])
        hits += ((model.name, id, token) for id, token in found)
    return Counter(hits)
