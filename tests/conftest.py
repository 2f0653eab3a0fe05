import os
import socket
import threading
from pathlib import Path

import pytest

from core import load_dataset
from core.cli import main
from core.memo import SHARED
from tests.mirror import Mirror


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True, scope="session")
def _own_cache_and_no_network(tmp_path_factory):
    """Tests keep out of the user's cache, and a download goes to a port that we hold shut."""
    with pytest.MonkeyPatch.context() as patch, socket.socket() as shut:
        shut.bind(("127.0.0.1", 0))
        patch.setenv("NEARSIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("NEARSIGHT_MIRROR", f"http://127.0.0.1:{shut.getsockname()[1]}")
        patch.setenv("no_proxy", f"127.0.0.1,localhost,{os.environ.get('no_proxy', '')}")
        yield


@pytest.fixture(autouse=True)
def _nothing_remembered():
    SHARED.clear()


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """An empty cache folder."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("NEARSIGHT_CACHE", str(folder))
    return folder


@pytest.fixture
def mirror(cache, monkeypatch):
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("NEARSIGHT_MIRROR", server.address)
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def mnist_mirror(mirror, test_data):
    mirror.files.update(
        {f"/mnist/{path.name}": path.read_bytes() for path in test_data.glob("mnist/*.gz")}
    )
    return mirror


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
def digits(_own_cache_and_no_network):
    return load_dataset("mnist-sample")


@pytest.fixture
def fuzz_rounds():
    return int(os.environ.get("NEARSIGHT_FUZZ", "200"))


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
