"""The options that `count`, `check` and `chat` take for a dataset."""

from typing import NamedTuple

from catalog.core.arguments import check_numbers, check_text
from catalog.errors import UsageError


class DataOptions(NamedTuple):
    """What the user says about the rows and how they are trained on."""

    field: str | None = None
    max_length: int | None = None
    response_template: str | None = None

    def checked(self) -> "DataOptions":
        check_numbers(least=1, max_length=self.max_length)
        check_text(self.field, self.response_template)
        if self.response_template == "":
            raise UsageError("The response template is empty. Give the text that starts an answer.")
        return self

    def refuse_without(self, needed: str) -> None:
        """Refuse an option that would have no effect."""
        if given := next((name for name, v in self._asdict().items() if v is not None), None):
            raise UsageError(f"--{given.replace('_', '-')} is about a dataset. It needs {needed}.")
