from unittest import mock

import pytest

from labelspec.law import LAWS
from labelspec.laws import catalogue


@pytest.fixture(autouse=True)
def _forget_the_laws_that_a_test_defines():
    catalogue()
    with mock.patch.dict(LAWS):
        yield
