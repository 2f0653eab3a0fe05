import os
from pathlib import Path

import pytest

from core import load_dataset
from core.cli import main


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def test_data():
    if not os.environ.get("NEARSIGHT_TEST_DATA"):
        pytest.skip("NEARSIGHT_TEST_DATA is not set (see docs/development.md)")
    return Path(os.environ["NEARSIGHT_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def fashion_folder():
    folder = Path("/usr/share/datasets/fashion-mnist")
    if not folder.is_dir():
        pytest.skip("Debian's package dataset-fashion-mnist is not installed")
    return folder


@pytest.fixture(scope="session")
def digits():
    return load_dataset("mnist-sample")


@pytest.fixture
def command(capsys):
    """Run the command line, and return its exit status, output and error output."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
