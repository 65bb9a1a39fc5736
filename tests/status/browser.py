"""The machine's own Chromium, driven over a pipe. Playwright downloads a browser only on `playwright install`."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MISSING = "Chromium is not on PATH. On Debian, install the package chromium."
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@contextmanager
def chromium():
    with sync_playwright() as driver, closing(driver.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)) as browser:
        yield browser
