"""All that is known of a model's files. The rules read these facts, and decide none of them."""

import re
from collections.abc import Mapping

from catalog.core.chat import DEFAULT_TEMPLATE
from catalog.core.documents import AdapterConfig, File, GenerationConfig, RoleDocument
from catalog.core.gguf import PREFIX, Gguf
from catalog.core.json_values import as_mapping, as_text
from catalog.core.lazy import cached_property
from catalog.core.tokenizer import LLAMA_CPP, Role, Template, Tokenizer
from catalog.core.wording import shown
from catalog.loaders.added_tokens import WrittenTokens
from catalog.loaders.classes.choice import Choice
from catalog.loaders.classes.tokenizer_class import TokenizerClass
from catalog.loaders.classes.traits import is_for_ctc
from catalog.loaders.configs import model_types
from catalog.loaders.configs.adapter import TASKS_WITHOUT_TEXT
from catalog.loaders.configs.architecture import Architecture, kind_in_gguf
from catalog.loaders.configs.ids import ConfigIds, is_text_encoder, stated_ids
from catalog.loaders.configs.new_in_5 import NEW_IN_5
from catalog.loaders.files import FileUse, is_converted_by_5
from catalog.loaders.folder import Folder
from catalog.loaders.llama_cpp import KEY_BY_ROLE
from catalog.loaders.loader import Loaders, named
from catalog.loaders.token_facts import TokenFacts

_BASE_IN_NAME = re.compile(r"[-_ ](base|pt)\b(?!.*(chat|instruct|sft))", re.IGNORECASE)


class ModelFacts(TokenFacts):
    """`resolve` builds it. The facts that only some rules need are worked out on first use."""

    def __init__(
        self,
        *,
        tokenizer: Tokenizer,
        folder: Folder,
        choice: Choice,
        loaders: Loaders,
        uses: Mapping[str, FileUse],
        written: WrittenTokens,
        class_: TokenizerClass | None,
        has_unfilled_gaps: bool,
    ) -> None:
        knows_stop_ids = not folder.cannot_see("generation_config")
        super().__init__(tokenizer, folder.files.files, knows_stop_ids=knows_stop_ids)
        self.folder = folder
        self.choice = choice
        self.loaders = loaders
        self.uses = uses
        """What each file, by name, is to the tokenizer that is stored."""
        self.class_ = class_
        """The class that loads the files. None for custom code, and when nothing tells."""
        self.has_unfilled_gaps = has_unfilled_gaps
        """Loading fills the gaps between added ids, but they are too many to fill here."""
        self.files = folder.files
        self.settings = folder.settings
        """The keys of tokenizer_config.json."""
        self.custom_code = choice.own_code
        self.is_folder = folder.is_for_transformers
        self.is_gguf = folder.is_gguf
        """True even if the file cannot be read, unlike `gguf`."""
        self.gguf = self.files.first(Gguf)
        self.written = written
        config = folder.model_config
        self.architecture = Architecture(config.name, config.document.values) if config else None

    @cached_property
    def file_by_name(self) -> Mapping[str, File]:
        return {file.name: file for file in reversed(self.files.files)}

    @property
    def is_adapter(self) -> bool:
        return any(file.kind == "adapter_config" for file in self.files.files)

    @property
    def settings_file(self) -> str:
        """Where a setting of the tokenizer is, or should be put."""
        if self.gguf:
            return self.gguf[0].name
        return self.folder.config.name if self.folder.config else "tokenizer_config.json"

    @property
    def never_generates(self) -> bool:
        if self.architecture:
            return self.architecture.never_generates
        class_ = self.choice.named
        return class_ is not None and class_.spelling in ("wordpiece", "clip")

    @cached_property
    def may_generate(self) -> bool:
        """False if the files show a use without generation, whatever the network could do."""
        if self.gguf:
            values = self.gguf[1].values
            is_projector = values.get("general.architecture") == "clip"
            return not is_projector and kind_in_gguf(values) != "encoder"
        network, adapter = self.architecture, self.files.first(AdapterConfig)
        if network and (network.only_classifies or is_text_encoder(network.file)):
            return False
        if adapter and adapter[1].values.get("task_type") in TASKS_WITHOUT_TEXT:
            return False
        return not self.never_generates

    @property
    def empty_stop_key(self) -> ConfigIds | None:
        """The key that transformers stops by, if it has no id and so generation never stops."""
        stated, network = self.stated_stops, self.architecture
        if not isinstance(stated, ConfigIds) or stated.ids or network is None:
            return None
        may_stop = any(row.runtime == "transformers" for row in self.tokenizer.stop_tokens) or any(
            config.values.get("stop_strings") for _, config in self.files.each(GenerationConfig)
        )
        writes_text = network.continues_text or network.has_generating_head
        if may_stop or not writes_text or network.is_among(model_types.IGNORE_CONFIG_IDS):
            return None
        return stated

    @property
    def continues_text(self) -> bool:
        """Whether the model is known to be a decoder that continues its prompt."""
        if self.architecture:
            return self.architecture.continues_text
        if self.loaders.llama_cpp:
            return kind_in_gguf(self.loaders.llama_cpp.gguf.values) == "decoder"
        adapter = self.files.first(AdapterConfig)
        return bool(adapter and adapter[1].values.get("task_type") == "CAUSAL_LM")

    def is_idle(self, role: str) -> bool:
        """Return whether the model never sees a role's token, as with a CTC model's bos and eos."""
        return role in ("bos", "eos") and is_for_ctc(self.tokenizer.tokenizer_class)

    def is_meant(self, token_id: int, ids: list[int]) -> bool:
        """Return whether a config lists a token, by its loaded id or by its written one."""
        return token_id in ids or any(i in ids for i in self._written_ids.get(token_id, ()))

    @cached_property
    def _written_ids(self) -> Mapping[int, list[int]]:
        """Of the tokens that loading has moved, by their new ids."""
        moved: dict[int, list[int]] = {}
        for listed in self.tokenizer.listed:
            if listed.written_id is not None:
                moved.setdefault(listed.id, []).append(listed.written_id)
        return moved

    def is_class_default(self, role: Role) -> bool:
        """Return whether no file names the role's token, so that the class gives it."""
        return any(role.source == class_.source for class_ in self.choice.classes)

    def is_needed(self, file: File) -> bool:
        """Return whether transformers 5, or llama.cpp, cannot do without a file."""
        v5 = self.loaders.by_version.get(5)
        is_converted = v5 is not None and is_converted_by_5(file, v5.class_, v5.source)
        return is_converted or self.uses[file.name] == "loaded"

    @property
    def names_own_code(self) -> bool:
        """Whether either config has an `auto_map` that points to a tokenizer's code."""
        auto_map = self.architecture.values.get("auto_map") if self.architecture else None
        return self.custom_code or "AutoTokenizer" in as_mapping(auto_map)

    @property
    def needs_version_5(self) -> bool:
        """Whether transformers 4 lacks the model's architecture."""
        network = self.architecture
        # With code of its own, a model may be older than its place in transformers.
        return bool(network and network.is_among(NEW_IN_5) and "auto_map" not in network.values)

    def who_adds(self, role: Role, *, adds: bool = True) -> str | None:
        """Name the working loaders that put the bos or eos round a text, or those that do not."""
        if self.loaders.llama_cpp:
            return LLAMA_CPP if self.tokenizer.adds(role.role) is adds else None
        versions = [v for v, loader in self.loaders.working.items() if loader.adds(role) is adds]
        return named(versions) if versions else None

    def may_add(self, role: Role) -> bool:
        """Return whether some loader puts the bos or eos round a text, or is likely to."""
        known = [loader.adds(role) for loader in self.loaders.by_version.values()]
        if known and None not in known:
            return any(known)
        # Code that we do not know may well obey the key.
        is_asked = self.settings.get(f"add_{role.role}_token") is True
        return any((*known, self.tokenizer.adds(role.role), is_asked))

    @property
    def names(self) -> list[str]:
        """What the Hub and the config call the model. Only these tell some of its purposes."""
        in_config = self.folder.model_settings.get("_name_or_path")
        return [name for name in (self.files.hub_id, in_config) if isinstance(name, str)]

    @property
    def is_named_as_base(self) -> bool:
        """Whether a name marks a base model, as `-base` and `-pt` do. No file says so."""
        in_gguf = as_text(self.gguf[1].values.get("general.name")) if self.gguf else None
        return any(map(_BASE_IN_NAME.search, [*self.names, in_gguf or ""]))

    def setting_key(self, name: str) -> str:
        """Return the key under which `settings_file` has a setting such as `add_bos_token`."""
        return PREFIX + name if self.gguf else name

    def role_file(self, name: str) -> str:
        """Return the file to edit to change a role."""
        source = role.source if (role := self.roles.get(name)) else None
        role_map = self.folder.special_tokens_map
        return role_map.name if role_map and source == role_map.name else self.settings_file

    def role_files(self, name: str) -> list[str]:
        """Return every file to edit, so that a change of role leaves none that disagrees."""
        naming = (file.name for file, said in self.files.each(RoleDocument) if said.roles.get(name))
        return list(dict.fromkeys([self.role_file(name), *(() if self.gguf else naming)]))

    def role_key(self, name: str) -> str:
        if self.gguf:
            return KEY_BY_ROLE.get(name, f"tokenizer.ggml.{name}_token_id")
        return f"{name}_token"

    @cached_property
    def unnumbered(self) -> set[str]:
        """The appended tokens that no file numbers. The others are moved from their written ids."""
        return {token for token in self.appended if token and token not in self.written.contents}

    @cached_property
    def stated_ids(self) -> list[ConfigIds]:
        """Every id of a text token in any config, even one that an outer config overrides."""
        claims = stated_ids(self.files)
        if self.architecture and self.architecture.is_among(model_types.IGNORE_CONFIG_IDS):
            return [c for c in claims if c.role not in ("bos", "eos", "pad", "decoder_start")]
        return list(claims)

    def outvoted_token(self, name: str) -> str | None:
        """Return the token that loading passes over for a role, if the configs have its id."""
        ids = {i for claim in self.config_ids if claim.role == name for i in claim.ids}
        if self.role_id(name) in (None, *ids):
            return None
        named = (document.roles.get(name) for _, document in self.files.each(RoleDocument))
        return next((t.content for t in named if t and self.id_of(t.content) in ids), None)

    def template_key(self, template: Template) -> str | None:
        if template.source.lower().endswith(".jinja"):
            return None
        key = "tokenizer.chat_template" if self.gguf else "chat_template"
        return key if template.name == DEFAULT_TEMPLATE else f"{key}.{shown(template.name)}"

    @cached_property
    def turn_end_ids(self) -> set[int]:
        endings = [ending for _, found in self.templates for ending in self.turn_ends(found)]
        return {token_id for ending in endings for _, token_id in ending}
