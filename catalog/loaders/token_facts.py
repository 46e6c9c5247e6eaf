"""The facts about a model's tokens, roles and stop ids that a stored model tells too."""

from collections.abc import Iterator, Mapping, Sequence

from catalog.core.chat import DEFAULT_TEMPLATE
from catalog.core.documents import File
from catalog.core.lazy import cached_property
from catalog.core.model import FileFacts
from catalog.core.tokenizer import APPENDED, STANDARD_ROLES, Role, Template, Tokenizer
from catalog.core.wording import shown
from catalog.loaders.added_tokens import is_stringified
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.configs.stop_ids import FROM_BASE, UNSEEN, UnknownStops, stated_stops
from catalog.loaders.reserved import TokenJobs
from catalog.loaders.templates.probed import ProbedTemplate, probe
from catalog.loaders.templates.prompts import bind

_BYTES = 256
# As itself, as a byte token, and as RWKV escapes it.
_LINE_BREAKS = ("\n", "<0x0A>", r"\n", r"\x0a")


class TokenFacts:
    """Each fact is worked out on first use."""

    def __init__(
        self, tokenizer: Tokenizer, files: Sequence[File | FileFacts], *, knows_stop_ids: bool
    ) -> None:
        """`knows_stop_ids` is false if there is a generation_config.json that cannot be seen."""
        self.tokenizer = tokenizer
        self._files = files
        self._knows_stop_ids = knows_stop_ids
        self.roles: Mapping[str, Role] = {
            role.role: role for role in tokenizer.roles if role.role in STANDARD_ROLES
        }

    def file_of(self, *kinds: str) -> str | None:
        """Return the name of a file of the first of these kinds that the model has."""
        return next((f.name for kind in kinds for f in self._files if f.kind == kind), None)

    def role_token(self, name: str) -> str | None:
        return role.token if (role := self.roles.get(name)) else None

    def role_id(self, name: str) -> int | None:
        """Return the id of a role, unless its token is empty, missing or a printed object."""
        role = self.roles.get(name)
        if not role or not role.token or role.id_source == APPENDED:
            return None
        return None if is_stringified(role.token) else role.id

    @cached_property
    def special_tokens(self) -> set[str]:
        return {listed.token for listed in self.tokenizer.listed if listed.special}

    @cached_property
    def appended(self) -> set[str | None]:
        """The tokens of roles to which loading gives the next free ids."""
        return {role.token for role in self.tokenizer.roles if role.id_source == APPENDED}

    @cached_property
    def listed_ids(self) -> Mapping[str, int]:
        return self.tokenizer.listed_ids()

    def id_of(self, token: str) -> int | None:
        base = self.tokenizer.vocabulary
        return self.listed_ids.get(token, base.id_of(token) if base else None)

    @cached_property
    def templates(self) -> list[tuple[Template, ProbedTemplate]]:
        """The chat templates, with the default one first."""
        ordered = sorted(
            self.tokenizer.templates, key=lambda template: template.name != DEFAULT_TEMPLATE
        )
        return [(each, probe(bind(each.text, self.tokenizer.roles))) for each in ordered]

    def turn_ends(
        self, template: ProbedTemplate, *, plain: bool = False
    ) -> Iterator[list[tuple[str, int]]]:
        """Yield, for each way that an assistant's turn can end, the tokens after its text."""
        for ending in template.endings(plain=plain):
            ids = [(piece, self.id_of(piece)) for piece in ending.markers]
            ids += [(piece, self.listed_ids.get(piece)) for piece in ending.words]
            yield [(piece, token_id) for piece, token_id in ids if token_id is not None]

    @cached_property
    def listed_tokens(self) -> Mapping[int, str]:
        return {listed.id: listed.token for listed in reversed(self.tokenizer.listed)}

    def token_at(self, token_id: int) -> str | None:
        base = self.tokenizer.vocabulary
        if token_id in self.listed_tokens or not base:
            return self.listed_tokens.get(token_id)
        return next(iter(base.tokens_at(token_id)), None)

    def shown_id(self, token_id: int) -> str:
        """Return an id for a message, with its token if that is known."""
        token = self.token_at(token_id)
        return str(token_id) if token is None else f"{token_id} ({shown(token)})"

    @cached_property
    def config_ids(self) -> list[ConfigIds]:
        """The ids that the model and its generation go by."""
        configs = {f.name for f in self._files if f.kind in ("model_config", "generation_config")}
        keys: dict[tuple[str, str], ConfigIds] = {}
        for claim in self.tokenizer.declared_ids:
            if claim.file in configs:
                place = (claim.file, claim.key)
                keys.setdefault(place, ConfigIds(*place, claim.role, [])).ids.append(claim.id)
        return list(keys.values())

    @cached_property
    def stated_stops(self) -> ConfigIds | UnknownStops:
        """The key that transformers stops by, once any badly saved file is repaired."""
        stated = stated_stops(self.tokenizer.declared_ids, self._files)
        return stated if self._knows_stop_ids or stated == FROM_BASE else UNSEEN

    @property
    def stop_ids(self) -> ConfigIds | None:
        """That key, if it is known and has ids."""
        stated = self.stated_stops
        return stated if isinstance(stated, ConfigIds) and stated.ids else None

    @property
    def also_stops_vllm(self) -> int | None:
        """The id at which vLLM stops whatever the configs say: the tokenizer's eos."""
        return eos.id if (eos := self.roles.get("eos")) else None

    @cached_property
    def jobs(self) -> TokenJobs:
        return TokenJobs(self.tokenizer, self._files)

    @property
    def has_small_alphabet(self) -> bool:
        """Whether the vocabulary can only be meant for texts of a few characters.

        It has fewer tokens than there are bytes, and yet has one for a line break.
        """
        base = self.tokenizer.vocabulary
        return (
            base is not None and base.size < _BYTES and any(token in base for token in _LINE_BREAKS)
        )

    def template_writes(self, token: str) -> bool:
        return any(token in found.markers for _, found in self.templates)
