"""The reader's version covers all the code that decides what is stored of a model."""

from pathlib import Path

import pytest

import catalog
from catalog.core.reader_version import _CODE_THAT_CHECKS, _CODE_THAT_DECODES

PACKAGE = Path(catalog.__file__).parent
ALL_PATTERNS = (*_CODE_THAT_DECODES, *_CODE_THAT_CHECKS)
# These only declare exceptions and the types of answers.
DECLARATIONS = {"catalog", "catalog.errors", "catalog.records"}


def modules_matching(patterns):
    files = (path for pattern in patterns for path in PACKAGE.glob(pattern))
    paths = (path.relative_to(PACKAGE.parent).with_suffix("") for path in files)
    return {".".join(path.parts).removesuffix(".__init__") for path in paths}


@pytest.mark.parametrize("pattern", ALL_PATTERNS)
def test_each_pattern_matches_some_code(pattern):
    assert any(path.suffix == ".py" for path in PACKAGE.glob(pattern))


@pytest.mark.parametrize(
    "module, patterns",
    [
        ("catalog.formats.read", _CODE_THAT_DECODES),
        ("catalog.checks.read_model", ALL_PATTERNS),
        ("catalog.db.packing", ALL_PATTERNS),
    ],
)
def test_reading_imports_no_code_outside_the_patterns(module, patterns):
    grimp = pytest.importorskip("grimp")
    graph = grimp.build_graph("catalog", exclude_type_checking_imports=True, cache_dir=None)
    used = {module, *graph.find_upstream_modules(module)}
    assert used - modules_matching(patterns) - DECLARATIONS == set()
