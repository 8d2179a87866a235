import shutil

import pytest
from support.pages import launches_in


@pytest.fixture
def pictures(tmp_path):
    def of(run):
        run.save_html(tmp_path / "run.html")
        return launches_in(tmp_path / "run.html")[1]

    return of


@pytest.fixture(scope="module")
def browser():
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def opened(browser):
    """Opens a file with no network. Whatever it asks for besides itself, and any error, fails the test."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    complaints = []

    def open_file(path):
        page = context.new_page()
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_file
    context.close()
    assert complaints == []
