"""The dashboard in Chromium: the first screen, and a live sweep on full MNIST.

python -m benchmarks.dashboard    (needs requirements-dev.txt, and `chromium` on PATH)
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator

from playwright.sync_api import Page, sync_playwright

from .common import header, row, seconds, source

_PORT = 8597


@contextlib.contextmanager
def _fresh_server(cache: str) -> Iterator[Page]:
    variables = {
        "NUMBA_CACHE_DIR": cache,
        "NEARSIGHT_CACHE": cache,
        "STREAMLIT_SERVER_HEADLESS": "true",
    }
    command = [sys.executable, "-m", "core", "app", "--port", str(_PORT)]
    server = subprocess.Popen(
        command, env=os.environ | variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        for _ in range(300):
            with contextlib.suppress(OSError):
                urllib.request.urlopen(f"http://localhost:{_PORT}/_stcore/health").close()
                break
            time.sleep(0.1)
        with sync_playwright() as driver:
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(120_000)
            yield page
    finally:
        server.kill()
        server.wait()


def _until(page: Page, started: float, *selectors: str) -> list[str]:
    times = []
    for selector in selectors:
        page.wait_for_function(
            "(css) => document.querySelector(css.split(' >> ')[0])", arg=selector
        )
        page.locator(selector).first.wait_for()
        times.append(seconds(time.perf_counter() - started))
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        shutil.copytree(source("MNIST"), f"{cache}/mnist")
        header("First visit to a new server", "Images shown", "Neighbours shown")
        for name in "First run", "Later runs":
            with _fresh_server(cache) as page:
                started = time.perf_counter()
                page.goto(f"http://localhost:{_PORT}")
                row(
                    name,
                    *_until(page, started, ".st-key-images >> img", ".st-key-nearest-l2 >> img"),
                )
                time.sleep(15)  # for the background to finish compiling
        header("Tune on MNIST, three metrics to k = 100", "First points", "Finished")
        with _fresh_server(cache) as page:
            page.goto(f"http://localhost:{_PORT}/?data=mnist")
            _until(page, 0, ".st-key-balance")
            time.sleep(2)
            started = time.perf_counter()
            page.get_by_role("link", name="Tune").click()
            row(
                "Hold-out, from the click on Tune",
                *_until(page, started, ".st-key-curves .scatterlayer .point", ".st-key-adopt"),
            )


if __name__ == "__main__":
    main()
