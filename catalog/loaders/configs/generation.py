"""Finds the settings of a generation config that transformers refuses to load or to save."""

from collections.abc import Iterator, Mapping
from typing import Any

from catalog.core.json_values import as_integer

# By the key that turns a feature on, the keys that only it reads, each with its idle value.
_KEYS_BY_SWITCH: Mapping[str, Mapping[str, object]] = {
    "do_sample": {
        "temperature": 1,
        "top_p": 1,
        "top_k": 50,
        "min_p": None,
        "typical_p": 1,
        "epsilon_cutoff": 0,
        "eta_cutoff": 0,
    },
    "num_beams": {"early_stopping": False, "length_penalty": 1},
    "use_cache": dict.fromkeys(("cache_implementation", "cache_config")),
    "return_dict_in_generate": dict.fromkeys(
        ("output_attentions", "output_hidden_states", "output_scores", "output_logits"), False
    ),
}


def idle_settings(values: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Yield each switch that is off, with the keys that are set although only it reads them."""
    is_on = {
        "do_sample": values.get("do_sample"),
        "num_beams": values.get("num_beams") not in (None, 1),
        "use_cache": values.get("use_cache") is not False,
        "return_dict_in_generate": values.get("return_dict_in_generate"),
    }
    for switch, idle_values in _KEYS_BY_SWITCH.items():
        keys = [key for key, idle in idle_values.items() if values.get(key) not in (None, idle)]
        if keys and not is_on[switch]:
            yield switch, keys


def refused_settings(values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each key with which the config does not even load, and what it would have to be."""
    length, count, beams = (
        as_integer(values.get(key))
        for key in ("max_new_tokens", "num_return_sequences", "num_beams")
    )
    if length is not None and length < 1:
        yield "max_new_tokens", "at least 1"
    if count and beams and count > beams > 1:
        yield "num_return_sequences", "at most num_beams"
    elif count and count > 1 and beams in (None, 1) and not values.get("do_sample"):
        yield "num_return_sequences", "1 without sampling or beams"
