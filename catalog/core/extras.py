"""Says how to install an optional part that is missing."""

from importlib import import_module

from catalog.errors import UsageError


def require_extra(extra: str, module: str, purpose: str) -> None:
    try:
        import_module(module)
    except ImportError as error:
        raise UsageError(
            f"{purpose} needs the `{extra}` extra ({error}). {how_to_install(extra)}"
        ) from error


def how_to_install(extra: str) -> str:
    return f'In the project\'s checkout, run: pip install ".[{extra}]"'
