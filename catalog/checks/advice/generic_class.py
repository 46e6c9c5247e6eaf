"""How to have tokenizer.json loaded as it is, and keep what a named class gave by default."""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_setting
from catalog.checks.advice.fixes import Fix, advice, fix_by
from catalog.checks.analysis.class_fit import class_of_the_type, naming_of_class
from catalog.core.edits import Edit, Fixable, SetValue
from catalog.loaders.classes.table import GENERIC_IN_BOTH
from catalog.loaders.classes.traits import HAVE_OWN_METHODS
from catalog.loaders.configs.architecture import positive_int
from catalog.loaders.facts import ModelFacts


def use_generic_class(model: ModelFacts, fixable: Fixable | None = "unsafe") -> Fix:
    named = model.choice.named
    if model.class_ is not named and model.class_ and model.class_.backend == "rust":
        return advice(
            f"load the tokenizer with {GENERIC_IN_BOTH} directly, since for this model_type "
            "AutoTokenizer ignores tokenizer_class"
        )
    edits = [*name_class(model, GENERIC_IN_BOTH), *_defaults(model)]
    if named and HAVE_OWN_METHODS(named):
        return fix_by(model, edits, None, before=f"if nothing needs {named.name}'s own methods, ")
    return fix_by(model, edits, fixable)


def use_fitting_class(model: ModelFacts) -> Fix:
    """Name the model type's own class if it suits, since the generic one has no default roles."""
    own = class_of_the_type(model)
    return fix_by(model, name_class(model, own.name), "unsafe") if own else use_generic_class(model)


def convert_with_version_4() -> Fix:
    """Return the advice for a SentencePiece model that version 5's class converts wrongly."""
    return advice(
        "save a tokenizer.json with transformers 4, "
        f'and set "tokenizer_class" to "{GENERIC_IN_BOTH}"'
    )


def name_class(model: ModelFacts, name: str) -> list[Edit]:
    files = [file for file, _ in model.choice.declared] or [naming_of_class(model)[0]]
    return [SetValue(file, ("tokenizer_class",), name) for file in files]


def _defaults(model: ModelFacts) -> Iterator[Edit]:
    for role in model.roles.values():
        if model.is_class_default(role) and role.token and role.token not in model.unnumbered:
            yield set_setting(model, f"{role.role}_token", role.token)
    if (named := model.choice.named) is None:
        return
    if model.tokenizer.padding_side == "left" and "padding_side" not in model.settings:
        yield set_setting(model, "padding_side", "left")
    if "model_input_names" not in model.settings:
        # The generic class gives token_type_ids in version 4, which `generate` refuses, and none
        # in version 5, which BERT needs for a pair of texts.
        network = model.architecture
        segments = positive_int(network.text.get("type_vocab_size")) if network else None
        is_bert = model.tokenizer.model_type == "bert" or named.name == "BertTokenizer"
        has_types = segments > 1 if segments else is_bert
        names = ["input_ids", *["token_type_ids"] * has_types, "attention_mask"]
        yield set_setting(model, "model_input_names", names)
