"""Numbers added tokens as the tokenizers library does, which takes written ids as an order."""

from itertools import filterfalse
from operator import attrgetter

from msgspec.structs import replace

from catalog.core.documents import WrittenToken
from catalog.core.tokenizer import APPENDED, STANDARD_ROLES, ListedToken
from catalog.loaders.classes import LONGEST_SERIES, TokenizerClass
from catalog.loaders.folder import Folder, listed_token
from catalog.loaders.numbering.declared import declared_tokens
from catalog.loaders.numbering.result import Numbering
from catalog.loaders.roles.naming import Names
from catalog.loaders.roles.written import config_lists_additional, is_plain
from catalog.loaders.vocabulary import BaseVocabulary, derived

_by_id = attrgetter("id")


class _Register:
    """A token's first registration gives its id, and its last gives its flags."""

    def __init__(self, base: BaseVocabulary) -> None:
        self.listed: dict[str, ListedToken] = {}
        self.numbered_by: dict[str, str] = {}
        self._base = base
        # A Unigram vocabulary is a list, in which a repeated piece counts twice.
        is_list = base.algorithm == "Unigram"
        self._next_id = base.vocabulary.end if base.vocabulary and is_list else base.size

    def add_written(self, token: ListedToken) -> None:
        number, numberer = self._number(token.token)
        if number != token.id:
            token = replace(token, id=number, written_id=token.id)
        self.listed[token.token] = token
        self.numbered_by[token.token] = token.source if token.written_id is None else numberer

    def add(self, token: WrittenToken, source: str) -> None:
        number, self.numbered_by[token.content] = self._number(token.content)
        self.listed[token.content] = listed_token(token, number, source)

    def skip(self, count: int) -> None:
        """Leave ids to tokens that loading adds and that are not listed."""
        self._next_id += count

    def make_special(self, text: str) -> None:
        self.listed[text] = replace(self.listed[text], special=True)

    def reset_flags(self, text: str) -> None:
        token = self.listed[text]
        plain = listed_token(WrittenToken(text, special=True), token.id, token.source)
        self.listed[text] = replace(plain, written_id=token.written_id)

    def _number(self, text: str) -> tuple[int, str]:
        """Return a token's id, and what gives it that id."""
        if text in self.listed:
            return self.listed[text].id, self.numbered_by[text]
        entry = self._base.id_of(text)
        number = self._next_id if entry is None else entry
        self._next_id = max(self._next_id, number + 1)
        return number, APPENDED if entry is None else self._base.source


def number_in_rust(
    folder: Folder, base: BaseVocabulary, class_: TokenizerClass, names: Names
) -> Numbering:
    saved = folder.saved_tokens
    declared = sorted(declared_tokens(folder, names, saved), key=_by_id)
    if base.takes_new_names:
        base = _with_new_names(base, declared)
    if base.matches_raw_text:
        declared = [replace(token, normalized=False) for token in declared]

    register = _Register(base)
    has_unfilled_gaps = base.fills_gaps and _count_gaps(base, declared) > LONGEST_SERIES
    if base.fills_gaps:
        _add_converted(register, folder, base, class_, declared, lists_gaps=not has_unfilled_gaps)
        _add_additional(register, folder, names)
    marked = [token for token in base.marked if base.id_of(token.content) is not None]
    for token in marked:
        register.add(token, base.source)
    declared_texts = {token.token for token in declared}
    if not config_lists_additional(folder):
        declared_texts.update(token.content for token in marked)
    only_saved = [token for token in saved if token.token not in declared_texts]
    # A named class of version 5 rebuilds without tokenizer.json's added tokens. Where it would
    # lose one, we start from all of them, as version 4 and the generic class do.
    is_generic = class_.backend == "generic"
    starts_from_all = is_generic or any(base.id_of(token.token) is None for token in only_saved)
    for listed in (*(saved if starts_from_all else only_saved), *declared):
        register.add_written(listed)

    untouched = {token.token for token in only_saved} if is_generic else set()
    _add_named(register, class_, names, declared_texts | untouched)
    for text in names.role_texts() - untouched:
        register.make_special(text)
    if class_.resets_flags:
        _reset_flags(register, class_, names)
    return Numbering(
        base, register.listed, register.numbered_by, has_unfilled_gaps=has_unfilled_gaps
    )


def _reset_flags(register: _Register, class_: TokenizerClass, names: Names) -> None:
    # A written standard role reaches the class with the flags that are declared for its token.
    # Where two roles share a token, the later one counts.
    is_string = {
        token.content: is_plain(token) and (named.by_default or role not in STANDARD_ROLES)
        for role, token, named in names.tokens()
        if not named.by_default or named.source == class_.source
    }
    for text in is_string:
        if is_string[text] or class_.resets_flags == "all":
            register.reset_flags(text)
        else:
            register.make_special(text)


def _add_named(
    register: _Register, class_: TokenizerClass, names: Names, declared_texts: set[str]
) -> None:
    strings = set()
    for role, token, named in names.tokens():
        text, class_flags = token.content, class_.role_flags.get(role, {})
        is_string = is_plain(token) and not class_flags
        if text in declared_texts or (is_string and text in strings):
            continue
        if is_string:
            strings.add(text)
        if is_plain(token):
            token = replace(token, special=True, **class_flags)
        elif role != "additional":
            token = replace(token, special=True)
        register.add(token, named.source)


def _with_new_names(base: BaseVocabulary, declared: list[ListedToken]) -> BaseVocabulary:
    """Rename the entries at the added tokens' ids, unless two entries would share a name."""
    if base.vocabulary is None:
        return base
    declared_ids = {token.id for token in declared}
    names = tuple(
        (token.id, token.token)
        for token in declared
        if token.id < base.vocabulary.end
        and (present := base.id_of(token.token)) != token.id
        and (present is None or present in declared_ids)
    )
    return replace(base, vocabulary=derived.renamed(base.vocabulary, names)) if names else base


def _count_gaps(base: BaseVocabulary, declared: list[ListedToken]) -> int:
    ids = {token.id for token in declared if token.id >= base.size}
    return max(ids) + 1 - base.size - len(ids) if ids else 0


def _add_converted(
    register: _Register,
    folder: Folder,
    base: BaseVocabulary,
    class_: TokenizerClass,
    declared: list[ListedToken],
    *,
    lists_gaps: bool,
) -> None:
    """Add a token for each id from a tiktoken file's size to the last declared id.

    An id that no file declares gets a placeholder. Tokens declared with a lower id come later.
    """
    written = folder.config.document.added_tokens if folder.config else None
    empty_ids = {token.id for token in written or () if not token.content}
    next_id = base.size
    for token in declared:
        if token.id < next_id:
            continue
        if lists_gaps:
            for gap in filterfalse(empty_ids.__contains__, range(next_id, token.id)):
                placeholder = WrittenToken(f"<|reserved_token_{gap}|>", special=True)
                register.add_written(listed_token(placeholder, gap, class_.source))
        else:
            register.skip(token.id - next_id)
        register.add_written(token)
        next_id = token.id + 1


def _add_additional(register: _Register, folder: Folder, names: Names) -> None:
    """Add the config's additional tokens, which a tiktoken conversion numbers before the roles."""
    config_name = folder.config and folder.config.name
    for role, token, named in names.tokens():
        is_new = token.content not in register.listed
        if role == "additional" and named.source == config_name and is_new:
            register.add(replace(token, special=True), named.source)
