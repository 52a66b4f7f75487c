import pytest

from pyrua import get_adapter
from pyrua.testing import check_plugin


@pytest.mark.parametrize("variant", get_adapter("franka").info.variants)
def test_it_conforms(variant):
    check_plugin("franka", variant)


def test_the_fr3s_drivers_are_not_offered_for_a_panda():
    assert "franky" in get_adapter("franka").drivers
    assert "franky" not in get_adapter("franka", "panda").drivers
