"""The same facts about a folder from `AutoTokenizer` and from a catalog, and where they differ."""

ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
FLAGS = ("special", "lstrip", "rstrip", "normalized", "single_word")
NO_LIMIT = 10**20


def loaded_facts(folder):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    facts = {f"id of {text!r}": number for text, number in tokenizer.get_vocab().items()}
    facts["size"] = len(facts)
    for token in tokenizer.added_tokens_decoder.values():
        facts |= {f"{flag} of {token.content!r}": getattr(token, flag) for flag in FLAGS}
    for role in ROLES:
        if (token := getattr(tokenizer, f"{role}_token")) is not None:
            facts[f"{role} token"] = str(token)
            facts[f"{role} id"] = getattr(tokenizer, f"{role}_token_id")
    if tokenizer.model_max_length < NO_LIMIT:
        facts["length limit"] = tokenizer.model_max_length
    return facts | {"padding side": tokenizer.padding_side}


def catalog_facts(catalog, model):
    def rows(columns, view, key="model"):
        return catalog.sql(f"select {columns} from {view} where {key} = :model", {"model": model})

    ((size, limit, side),) = rows("vocab_size, model_max_length, padding_side", "models", "name")
    facts = {"size": size, "length limit": limit, "padding side": side}
    for number, text, added, *flags in rows(f"id, token, added, {', '.join(FLAGS)}", "tokens"):
        facts[f"id of {text!r}"] = number
        if added:
            facts |= {f"{flag} of {text!r}": on for flag, on in zip(FLAGS, flags, strict=True)}
    for role, text, number in rows("role, token, id", "roles"):
        if role in ROLES:
            facts |= {f"{role} token": text, f"{role} id": number}
    return {key: value for key, value in facts.items() if value is not None}


def differences(ours, theirs):
    """Each fact that differs, with our value and theirs."""
    keys = dict.fromkeys((*theirs, *ours))
    return {k: (ours.get(k), theirs.get(k)) for k in keys if ours.get(k) != theirs.get(k)}
