import os

import pytest

from tests.browser import harness


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    """One JupyterLab and one Chromium for all the tests in this folder."""
    if not harness.find_chromium():
        reason = f"Chromium is not on PATH. Install it, or set {harness.CHROMIUM_VARIABLE}."
        if os.environ.get(harness.REQUIRE_VARIABLE) == "1":
            pytest.fail(reason)
        pytest.skip(reason)
    with (
        harness.chromium() as browser,
        harness.jupyterlab(tmp_path_factory.mktemp("lab"), browser) as running,
    ):
        yield running
