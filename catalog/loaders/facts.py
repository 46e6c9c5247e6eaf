"""The model under check, with the facts that several rules need, each worked out on first use."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from catalog.core.documents import GenerationConfig, ModelConfig, RoleDocument
from catalog.core.file_kinds import FileKind
from catalog.core.gguf import Gguf
from catalog.core.tokenizer import STANDARD_ROLES, Role, Template
from catalog.core.wording import shown
from catalog.loaders.added_tokens import WrittenTokens, is_stringified
from catalog.loaders.configs import model_types
from catalog.loaders.configs.architecture import Architecture
from catalog.loaders.configs.ids import ConfigIds, stated_ids
from catalog.loaders.files import Account
from catalog.loaders.llama_cpp import KEY_BY_ROLE
from catalog.loaders.reserved import TokenJobs
from catalog.loaders.templates import Outline, outline


class ModelFacts:
    def __init__(self, account: Account) -> None:
        self.tokenizer = tokenizer = account.tokenizer
        self.folder = folder = account.folder
        self.choice = account.choice
        self.class_ = account.class_
        self.uses = account.uses
        self.in_llama_cpp = account.in_llama_cpp
        self.loadings = account.loadings
        self.has_unfilled_gaps = account.has_unfilled_gaps
        self.files = folder.files
        self.settings = folder.settings
        """The keys of tokenizer_config.json."""
        self.custom_code = account.choice.own_code
        self.gguf = self.files.first(Gguf)
        self.written = WrittenTokens(account)
        config = folder.model_config
        self.architecture = Architecture(config.name, config.document.values) if config else None
        self.roles: Mapping[str, Role] = {
            role.role: role for role in tokenizer.roles if role.role in STANDARD_ROLES
        }

    @property
    def is_folder(self) -> bool:
        """Whether transformers would be pointed at these files: not loose ones, a GGUF file, or a
        folder that is laid out for another program."""
        return not (self.files.loose or self.is_gguf) and self.folder.made_for is None

    @property
    def is_gguf(self) -> bool:
        """True even if the file cannot be read, unlike `gguf`."""
        return any(file.kind == "gguf" for file in self.files.files)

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

    def is_idle(self, role: str) -> bool:
        """A CTC speech tokenizer always has a bos and an eos, and its model never sees either."""
        return role in ("bos", "eos") and "CTC" in (self.tokenizer.tokenizer_class or "")

    def cannot_see(self, kind: FileKind) -> bool:
        """Whether there is, or may be, a JSON file of this kind whose content we do not have."""
        if f"{kind}.json" in self.files.not_downloaded:
            return True
        return any(file.kind == kind and file.problem for file in self.files.files)

    def role_token(self, name: str) -> str | None:
        return role.token if (role := self.roles.get(name)) else None

    def role_id(self, name: str) -> int | None:
        """The id of a role, unless its token is empty, missing or junk, as other rules report."""
        role = self.roles.get(name)
        if not role or not role.token or role.id_source == "appended":
            return None
        return None if is_stringified(role.token) else role.id

    def is_meant(self, token_id: int, ids: list[int]) -> bool:
        """Whether a config lists a token. If loading has moved it, the config is not at fault."""
        return token_id in ids or any(i in ids for i in self._written_ids.get(token_id, ()))

    @cached_property
    def _written_ids(self) -> Mapping[int, list[int]]:
        """Of the tokens that loading has moved, by their new ids."""
        moved: dict[int, list[int]] = {}
        for listed in self.tokenizer.listed:
            if listed.written_id is not None:
                moved.setdefault(listed.id, []).append(listed.written_id)
        return moved

    @cached_property
    def special_tokens(self) -> set[str]:
        return {listed.token for listed in self.tokenizer.listed if listed.special}

    def role_file(self, name: str) -> str:
        """The file to edit to change a role."""
        source = role.source if (role := self.roles.get(name)) else None
        role_map = self.folder.special_tokens_map
        return role_map.name if role_map and source == role_map.name else self.settings_file

    def role_files(self, name: str) -> list[str]:
        """Every file to edit, so that a change of role leaves none that disagrees."""
        naming = (file.name for file, said in self.files.each(RoleDocument) if said.roles.get(name))
        return list(dict.fromkeys([self.role_file(name), *(() if self.gguf else naming)]))

    def role_key(self, name: str) -> str:
        if self.gguf:
            return KEY_BY_ROLE.get(name, f"tokenizer.ggml.{name}_token_id")
        return f"{name}_token"

    @cached_property
    def appended(self) -> set[str | None]:
        """The tokens of roles to which loading gives the next free ids."""
        return {role.token for role in self.tokenizer.roles if role.id_source == "appended"}

    @cached_property
    def unnumbered(self) -> set[str]:
        """Those of them that no file numbers. The others are moved from their written ids."""
        return {token for token in self.appended if token and token not in self.written.contents}

    @cached_property
    def _listed_tokens(self) -> Mapping[int, str]:
        return {listed.id: listed.token for listed in reversed(self.tokenizer.listed)}

    @cached_property
    def listed_ids(self) -> Mapping[str, int]:
        return self.tokenizer.listed_ids()

    def id_of(self, token: str) -> int | None:
        base = self.tokenizer.vocabulary
        return self.listed_ids.get(token, base.id_of(token) if base else None)

    def token_at(self, token_id: int) -> str | None:
        base = self.tokenizer.vocabulary
        in_base = base.tokens_at(token_id) if base else ()
        return self._listed_tokens.get(token_id, next(iter(in_base), None))

    def shown_id(self, token_id: int) -> str:
        """An id with its token, if that is known."""
        token = self.token_at(token_id)
        return str(token_id) if token is None else f"{token_id} ({shown(token)})"

    @cached_property
    def config_ids(self) -> list[ConfigIds]:
        """The ids that the model and its generation go by."""
        configs = {
            file.name
            for file in self.files.files
            if isinstance(file.document, ModelConfig | GenerationConfig)
        }
        keys: dict[tuple[str, str], ConfigIds] = {}
        for claim in self.tokenizer.declared_ids:
            if claim.file in configs:
                place = (claim.file, claim.key)
                keys.setdefault(place, ConfigIds(*place, claim.role, [])).ids.append(claim.id)
        return list(keys.values())

    @cached_property
    def stated_ids(self) -> list[ConfigIds]:
        """Every id of a text token in any config, even one that an outer config overrides."""
        claims = stated_ids(self.files)
        if self.architecture and self.architecture.is_among(model_types.IGNORE_CONFIG_IDS):
            return [c for c in claims if c.role not in ("bos", "eos", "pad", "decoder_start")]
        return list(claims)

    @cached_property
    def jobs(self) -> TokenJobs:
        files = self.files.files
        return TokenJobs(self.tokenizer, ((f.kind, f.document.values) for f in files if f.document))

    def outvoted_token(self, name: str) -> str | None:
        """A token that loading passes over for a role, although the model's configs have its id."""
        ids = {i for claim in self.config_ids if claim.role == name for i in claim.ids}
        if self.role_id(name) in (None, *ids):
            return None
        named = (document.roles.get(name) for _, document in self.files.each(RoleDocument))
        return next((t.content for t in named if t and self.id_of(t.content) in ids), None)

    @cached_property
    def stop_ids(self) -> ConfigIds | None:
        """The `eos_token_id` that generation obeys."""
        if self.cannot_see("generation_config"):
            return None
        model_config = self.architecture.file if self.architecture else None
        claims = [claim for claim in self.config_ids if claim.role == "eos"]
        return min(claims, key=lambda c: (c.file == model_config, "." in c.key), default=None)

    @cached_property
    def templates(self) -> list[tuple[Template, Outline]]:
        """The chat templates, with the default one first."""
        ordered = sorted(self.tokenizer.templates, key=lambda template: template.name != "default")
        return [(template, outline(template.text)) for template in ordered]

    def template_key(self, template: Template) -> str | None:
        if template.source.lower().endswith(".jinja"):
            return None
        key = "tokenizer.chat_template" if self.gguf else "chat_template"
        return key if template.name == "default" else f"{key}.{shown(template.name)}"

    def turn_ends(
        self, template: Outline, *, plain: bool = False
    ) -> Iterator[list[tuple[str, int]]]:
        """For each way that an assistant's turn can end, the tokens that follow its text."""
        for ending in template.endings(self.role_token, plain=plain):
            ids = [(piece, self.id_of(piece)) for piece in ending.markers]
            ids += [(piece, self.listed_ids.get(piece)) for piece in ending.words]
            yield [(piece, token_id) for piece, token_id in ids if token_id is not None]

    @cached_property
    def turn_end_ids(self) -> set[int]:
        endings = [ending for _, found in self.templates for ending in self.turn_ends(found)]
        return {token_id for ending in endings for _, token_id in ending}
