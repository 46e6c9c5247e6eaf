"""tests/slow.txt lists what `make test-quick` leaves out."""

from tests.places import CHECKOUT


def test_each_slow_path_exists():
    lines = (CHECKOUT / "tests" / "slow.txt").read_text().split()
    paths = [line.removeprefix("--ignore=") for line in lines]
    assert paths and [path for path in paths if not (CHECKOUT / path).exists()] == []
