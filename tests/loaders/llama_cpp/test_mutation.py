"""A short run of the mutation test. `python -m tests.loaders.llama_cpp` is the long one."""

import pytest

from tests.loaders.llama_cpp.files import SOUND
from tests.loaders.llama_cpp.mutation import run
from tests.loaders.llama_cpp.referee import needs_llama_cpp


@needs_llama_cpp
@pytest.mark.parametrize("kind", SOUND)
def test_llama_cpp_disproves_no_verdict(kind, tmp_path):
    tested, faults = run(kind, tmp_path, seed=0, count=10)
    assert faults == []
    assert tested["harmless gets no no"] > 0
