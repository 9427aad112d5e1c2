from unittest import mock

import pytest

from labelspec.kind import KINDS, kinds
from labelspec.law import LAWS
from labelspec.laws import catalogue


@pytest.fixture(autouse=True)
def _forget_the_laws_and_kinds_that_a_test_defines():
    kinds()
    catalogue()
    with mock.patch.dict(LAWS), mock.patch.dict(KINDS):
        yield
