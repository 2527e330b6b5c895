import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)  # A busy machine can take seconds to load the chart library.


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")  # Without one, Playwright uses the browser that `make test` had it install.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """A browser tab. The test fails if it logs an error, shows a dialog or asks for anything but a file."""
    faults = []
    tab = browser.new_page(viewport={"width": 1360, "height": 900}, offline=True)
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    tab.on("request", lambda request: request.url.startswith("file://") or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []
