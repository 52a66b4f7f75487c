import os

import pytest


@pytest.fixture(scope="session")
def needs():
    """Skips the test unless that benchmark's Python is named."""

    def check(backend):
        if not os.environ.get(variable := f"PYRUA_{backend.upper()}_PYTHON"):
            pytest.skip(f"{variable} does not name a Python that has {backend}")

    return check
