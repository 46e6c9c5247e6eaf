"""Which models a tree holds. A plan is cheap to make again, and is the truth for the checks."""

import random
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from benchmarks.trees.styles import BERT, GPT2, LLAMA2, LLAMA3, QWEN, ROBERTA, T5, Style
from benchmarks.trees.vocabularies import Vocabulary, made_up_word

_BASES = {BERT: 30_522, LLAMA2: 32_000, T5: 32_000, GPT2: 50_257, LLAMA3: 128_000, QWEN: 151_643}
_COMMON_TOKENS = (
    *("<|im_start|>", "<|im_end|>", "<|user|>", "<|assistant|>", "<|system|>", "<image>"),
    *("<think>", "</think>", "<tool_call>", "</tool_call>", "[INST]", "[/INST]", "<sep>"),
)
_TASKS = ("chat", "sft", "dpo", "ner", "qa", "code", "summarize", "sentiment", "medical", "legal")
_CHAT_TEMPLATES = 50
_MOST_EXTRA_TOKENS = 1_600
_SHARE_WITH_A_NEW_SET = 0.1
_SHARE_WITH_A_VOCABULARY = 0.8
_SMALLEST_VOCABULARY = 1_000


@dataclass(frozen=True, eq=False)
class Tokenizer:
    """A base vocabulary and what a fine-tune did to it."""

    vocabulary: Vocabulary
    extra: tuple[str, ...]
    pad: str | None

    @cached_property
    def added(self) -> dict[str, int]:
        style = self.vocabulary.style
        after = zip((*style.trailing, *self.extra), count(self.vocabulary.size))
        return dict(zip(style.leading, count())) | dict(after)

    @property
    def size(self) -> int:
        return self.vocabulary.size + len(self.vocabulary.style.trailing) + len(self.extra)

    @property
    def roles(self) -> dict[str, str | None]:
        return {**self.vocabulary.style.roles, "pad": self.pad}

    @property
    def pad_id(self) -> int | None:
        return None if self.pad is None else self.added[self.pad]


@dataclass(frozen=True)
class Model:
    name: str
    tokenizer: Tokenizer
    has_vocabulary: bool
    template: int | None = None
    """The number of its chat template, if the plan gives it one."""

    @property
    def vocab_size(self) -> int | None:
        return self.tokenizer.size if self.has_vocabulary else None

    def ids(self) -> dict[str, int]:
        """Every token that its files give."""
        base = self.tokenizer.vocabulary.tokens() if self.has_vocabulary else []
        return dict(zip(base, count())) | self.tokenizer.added


def fine_tunes(scale: float) -> list[Model]:
    """Plan models with added tokens of their own. Any six in a row cover all the bases."""
    rng = random.Random("fine-tunes")
    bases = [
        Vocabulary(style, seed, _shrunk(size, scale))
        for seed, (style, size) in enumerate(_BASES.items())
    ]
    models = []
    for index in range(max(round(1_000 * scale), len(bases))):
        tuned = _tuned(bases[index % len(bases)], rng)
        tokenizer = replace(tuned, extra=(*tuned.extra, f"<run_{index}>"))
        models.append(Model(f"team-{index // 20:02}/{rng.choice(_TASKS)}-{index}", tokenizer, True))
    return models


def checkpoints(scale: float) -> list[Model]:
    """Plan a training run on each base. The runs take turns, as the bases do in `fine_tunes`."""
    tuned = fine_tunes(scale)
    runs = tuned[: len(_BASES)]
    return [
        replace(runs[index % len(runs)], name=f"run-{index % len(runs)}/checkpoint-{index}")
        for index in range(len(tuned))
    ]


def chat_models(scale: float) -> list[Model]:
    """Plan checkpoints whose templates take turns."""
    return [
        replace(model, template=index % _CHAT_TEMPLATES)
        for index, model in enumerate(checkpoints(scale))
    ]


def config_only(models: int) -> list[Model]:
    """A smaller plan is the start of a larger one."""
    rng = random.Random("config-only")
    styles = [BERT, LLAMA2, QWEN, GPT2, ROBERTA, T5, LLAMA3]
    return _store(models, _vocabularies(200, styles, 1, rng), 0, rng)


def with_vocabularies(models: int, scale: float) -> list[Model]:
    """Only styles that keep the vocabulary in files of its own, which many models can link to."""
    rng = random.Random("with vocabularies")
    how_many = min(max(round(200 * scale), 8), 200)
    vocabularies = _vocabularies(how_many, [ROBERTA, BERT, QWEN, GPT2], scale, rng)
    return _store(models, vocabularies, _SHARE_WITH_A_VOCABULARY, rng)


def _shrunk(size: int, scale: float) -> int:
    """Vocabularies keep their real size down to a scale of 0.1."""
    return max(round(size * min(10 * scale, 1)), _SMALLEST_VOCABULARY)


def _vocabularies(
    how_many: int, styles: list[Style], scale: float, rng: random.Random
) -> list[Vocabulary]:
    """The most popular come first. One in five extends an earlier one."""
    found: dict[Vocabulary, None] = {}
    while (index := len(found)) < how_many:
        if index % 5 == 4:
            parent = [*found][int(index * rng.random() ** 3)]
            found[replace(parent, size=parent.size + rng.randrange(1, parent.size // 10))] = None
        else:
            size = 150_000 if index % 40 == 2 else rng.randrange(25_000, 57_000)
            found[Vocabulary(styles[index % len(styles)], index, _shrunk(size, scale))] = None
    return list(found)


def _store(
    how_many: int, vocabularies: list[Vocabulary], share_linked: float, rng: random.Random
) -> list[Model]:
    """The owner of each base comes first; the others each tune a few bases, popular ones most."""
    models = [
        Model(f"bases/{v.name}", Tokenizer(v, (), v.style.roles.get("pad")), share_linked > 0)
        for v in vocabularies
    ]
    used = defaultdict(list, {m.tokenizer.vocabulary: [m.tokenizer] for m in models})
    popularity = [1 / rank for rank in range(1, len(vocabularies) + 1)]
    while len(models) < how_many:
        owner = f"{made_up_word(rng)}-{len(models)}"
        favourites = rng.choices(vocabularies, popularity, k=rng.randint(1, 3))
        for index in range(rng.randint(1, 80)):
            base = rng.choice(favourites)
            is_new = rng.random() < _SHARE_WITH_A_NEW_SET
            # Copying an earlier model's choice makes a few sets common and most of them rare.
            used[base].append(_tuned(base, rng) if is_new else rng.choice(used[base]))
            name = f"{owner}/{base.style.name}-{rng.choice(_TASKS)}-{index}"
            models.append(Model(name, used[base][-1], rng.random() < share_linked))
    return models[:how_many]


def _tuned(base: Vocabulary, rng: random.Random) -> Tokenizer:
    style, stem = base.style, made_up_word(rng)
    own = min(int(rng.lognormvariate(1.3, 1.6)) + 1, _MOST_EXTRA_TOKENS)
    common = [t for t in rng.sample(_COMMON_TOKENS, rng.randrange(4)) if t not in style.trailing]
    extra = (*common, *(f"<{stem}_{number}>" for number in range(own)))
    pad = style.roles.get("pad") or rng.choice([None, style.roles["eos"], "[PAD]"])
    needs_adding = pad is not None and pad not in (*style.leading, *style.trailing)
    return Tokenizer(base, ("[PAD]", *extra) if needs_adding else extra, pad)
