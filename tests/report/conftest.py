import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file, and gives the page and all that is wrong with it on a desktop or a phone."""
    context = browser.new_context(offline=True)

    def open_file(path):
        page, faults, address = context.new_page(), [], path.as_uri()
        page.on("console", lambda message: faults.append(f"console: {message.text}"))
        page.on("pageerror", lambda error: faults.append(f"error: {error}"))
        page.on("request", lambda r: r.url == address or faults.append(f"request: {r.url}"))
        page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        for media, width in (("print", 688), ("screen", 375), ("screen", 1280)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append(f"sideways scroll: {media} at {width}")
        broken = "[...document.images].filter(i => !i.naturalWidth || !i.alt).map(i => i.alt)"
        return page, faults + [f"image: {alt}" for alt in page.evaluate(broken)]

    yield open_file
    context.close()
