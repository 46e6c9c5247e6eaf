"""The one form in which the catalog stores and compares times."""

from datetime import UTC, date, datetime, time

from catalog.core.text import printable
from catalog.errors import UsageError


def utc_text(when: str | date, *, at_end_of_day: bool = False) -> str:
    """Format a day or a time as the log stores it. One without a time zone is taken as UTC."""
    try:
        if isinstance(when, str):
            is_day = len(when.strip()) <= len("2026-12-01")
            when = (date if is_day else datetime).fromisoformat(when.strip())
        if not isinstance(when, datetime):
            when = datetime.combine(when, time.max if at_end_of_day else time.min)
        utc = when.replace(tzinfo=when.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        advice = "Write 2026-12-01 or 2026-12-01T09:30+01:00."
        raise UsageError(printable(f"'{when}' is not a date. {advice}")) from None
    # Times are compared as text, so all have one form.
    return utc.isoformat(timespec="seconds").replace("+00:00", "Z")
