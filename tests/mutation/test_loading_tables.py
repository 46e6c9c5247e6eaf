"""The tables that say what transformers 5 takes, against the installed one."""

import json
import random

import pytest

from catalog.loaders.classes import KNOWN_CLASS_NAMES, class_named, traits, whisper
from catalog.loaders.obstacles.shapes import model_configs
from tests.mutation.config_types import types_of

transformers = pytest.importorskip("transformers", minversion="5")
TABLE = json.loads(model_configs.TABLE.read_text())


@pytest.mark.parametrize("model_type", ["bert", "gemma3", "gpt2", "llama", "t5", "whisper"])
def test_a_config_refuses_what_its_types_rule_out(model_type):
    from huggingface_hub.errors import StrictDataclassError

    config_class, rng = transformers.CONFIG_MAPPING[model_type], random.Random(0)
    assert TABLE[model_type] == types_of(config_class)
    for key, shape in model_configs.shapes_for(model_type).items():
        wrong = [value for value in (None, True, 7, 0.5, "x", [1], {}) if shape(value, key)]
        with pytest.raises(StrictDataclassError, match=key):
            config_class.from_dict({key: rng.choice(wrong)})


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("more", [{}, {"rope_theta": 10000.0}])
def test_yarn_is_only_objected_to_where_the_config_class_refuses_it(more):
    objected = []
    for model_type in TABLE:
        config = {"rope_scaling": {"rope_type": "yarn", "factor": 4.0}, **more}
        if any(model_configs.misfits_in({"model_type": model_type, **config})):
            objected.append(model_type)
            with pytest.raises(Exception, match=r"rope|max_position_embeddings"):
                transformers.CONFIG_MAPPING[model_type].from_dict(config)
    assert "llava" in objected and not {"llama", "qwen2_5_vl"} & set(objected)


@pytest.mark.parametrize(("model_type", "defaults"), model_configs.DEFAULT_WIDTH_AND_HEADS.items())
def test_the_heads_must_divide_the_width_even_if_one_is_left_out(model_type, defaults):
    config_class = transformers.CONFIG_MAPPING[model_type]
    assert (config_class().hidden_size, config_class().num_attention_heads) == defaults
    for key in ("hidden_size", "num_attention_heads"):
        (misfit,) = model_configs.misfits_in({"model_type": model_type, key: 37})
        assert misfit[0] == key
        with pytest.raises(Exception, match="number of attention heads"):
            config_class.from_dict({key: 37})


def test_the_classes_that_version_5_has_dropped():
    from transformers.models.auto.tokenization_auto import tokenizer_class_from_name

    named = [
        class_ for class_ in map(class_named, KNOWN_CLASS_NAMES) if class_.backend != "generic"
    ]
    dropped = {class_.name for class_ in named if tokenizer_class_from_name(class_.name) is None}
    assert dropped == {class_.name for class_ in named if traits.DROPPED_IN_5(class_)}


def test_the_kinds_of_layer():
    from transformers import configuration_utils as known

    names = {*known.ALLOWED_ATTN_LAYER_TYPES, *known._LEGACY_LAYER_TYPE_REMAP}
    assert set(model_configs.LAYER_TYPES) == names


def test_the_languages_of_whisper():
    from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

    assert {*TO_LANGUAGE_CODE, *TO_LANGUAGE_CODE.values()} == whisper.LANGUAGES
