"""Every form of script gets the right verdict, at the right line."""

from importlib.util import find_spec

import pytest

from scripts.forms import FORMS, peers_of
from scripts.measure import misjudged

BATCHES = 4
"""Each is one warm worker. There are several, so that the cores can share them."""


@pytest.mark.parametrize("batch", range(BATCHES))
def test_the_forms(batch):
    assert not misjudged([name for name in FORMS if not peers_of(name)][batch::BATCHES])


def test_the_forms_that_need_peers():
    names = [name for name in FORMS if peers_of(name) and all(map(find_spec, peers_of(name)))]
    if not names:
        pytest.skip("needs the `peers` extra")
    assert not misjudged(names)
