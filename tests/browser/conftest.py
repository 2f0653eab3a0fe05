import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import pytest

from tests.making import ROOT


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not chromium:
        pytest.skip("no Chromium on PATH")
    playwright.expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        camera = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
        yield driver.chromium.launch(executable_path=chromium, args=camera)


@pytest.fixture
def expect(browser):
    return pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def page(browser, expect):
    with browser.new_context(viewport={"width": 1366, "height": 1000}) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        yield page
        expect(page.get_by_test_id("stException")).to_have_count(0)
        assert not faults


@pytest.fixture
def serve(tmp_path):
    """Start a fresh server on loopback, and return its address."""
    servers = []

    def start(*sources, program=(sys.executable, "-m", "core"), cwd=ROOT, **variables):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        environment = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true", **variables}
        with (tmp_path / "server.log").open("a") as log:
            arguments = [*program, "app", *map(str, sources), "--port", str(port)]
            servers.append(
                subprocess.Popen(arguments, cwd=cwd, env=environment, stdout=log, stderr=log)
            )
        for _ in range(600):
            with (
                contextlib.suppress(OSError),
                urllib.request.urlopen(f"http://localhost:{port}/_stcore/health"),
            ):
                return f"http://localhost:{port}"
            time.sleep(0.1)
        pytest.fail((tmp_path / "server.log").read_text())

    yield start
    for server in servers:
        server.kill()
        server.wait()
    assert "Traceback" not in (tmp_path / "server.log").read_text()
