"""Whether a folder's class suits its tokenizer.json."""

from catalog.core.json_values import as_list
from catalog.loaders.classes import TokenizerClass, class_named
from catalog.loaders.classes.choice import class_for_architecture
from catalog.loaders.classes.traits import files_of
from catalog.loaders.facts import ModelFacts


def naming_of_class(model: ModelFacts) -> tuple[str, str | None]:
    """Return the file that names the class, or should name it, and the class's name."""
    return next(iter(model.choice.declared), (model.settings_file, model.tokenizer.loaded_class))


def family_clash(model: ModelFacts) -> tuple[str, str] | None:
    """Return the families of the class and of tokenizer.json, if they differ."""
    return _clash(class_named(naming_of_class(model)[1]), model)


def class_of_the_type(model: ModelFacts) -> TokenizerClass | None:
    """Return the model type's own class, if it suits the files and another is named."""
    implied = model.choice.implied
    if implied is None or implied is model.choice.named or implied.backend != "rust":
        return None
    has_roles = all(
        model.id_of(token) is not None and token not in model.appended
        for token in implied.v4_roles.values()
    )
    return implied if has_roles and not _clash(implied, model) else None


def _clash(known: TokenizerClass | None, model: ModelFacts) -> tuple[str, str] | None:
    held = model.tokenizer
    # The generic classes load the file whole, and the Python ones do not read it.
    if not known or known.backend != "rust" or not model.folder.tokenizer_json:
        return None
    if known.algorithm and held.algorithm and known.algorithm != held.algorithm:
        return known.algorithm, held.algorithm
    if known.spelling not in (None, held.spelling) and held.spelling != "plain":
        return f"{known.spelling} {known.algorithm}", f"{held.spelling} {held.algorithm}"
    return None


def class_of_the_head(model: ModelFacts) -> TokenizerClass | None:
    """Return the class that `architectures` implies, if the folder has the files that it reads."""
    heads = as_list(model.folder.model_settings.get("architectures"))
    implied = next(filter(None, map(class_for_architecture, map(str, heads))), None)
    present = {file.usual_name for file in model.files.files}
    needed = files_of(implied) if implied else []
    return implied if needed and present.issuperset(needed) else None
