import gc
import os
import shutil

import pytest
from filelock import FileLock
from jupyter_book.sphinx import build_sphinx
from playwright.sync_api import expect, sync_playwright

from lib.book.notebooks import book_root

# Sphinx and the checker make many small objects, and at Python's default of 700 the collector
# takes a tenth of their time.
gc.set_threshold(50_000)
expect.set_options(timeout=60_000)  # milliseconds; a limit on a hang, and no measure of speed


def pytest_collection_modifyitems(items):
    """Build the site first, so that no worker waits for it, and end together on short files."""
    items.sort(key=lambda x: (x.path.name != "test_browser.py", "tests/estimators/" in x.nodeid))


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests last to the end, so the collector need not visit them


@pytest.fixture(scope="session")
def build_book():
    """Builds the book in a folder, and gives 0 or what went wrong."""

    def build(root, folder, builder="html", **options):
        options |= {"external_toc_path": str(root / "_toc.yml"), "latex_individualpages": False}
        return build_sphinx(
            root,
            folder,
            builder=builder,
            noconfig=True,
            path_config=root / "_config.yml",
            confoverrides=options,
            quiet=True,
        )

    return build


@pytest.fixture(scope="session")
def site(tmp_path_factory, build_book, worker_id):
    """The whole site, from the stored outputs, which nbval holds to be current.

    The first of xdist's workers to need it builds it for all.
    """
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    with FileLock(shared / "site.lock"):
        if not (shared / "site").exists():
            draft = tmp_path_factory.mktemp("draft") / "html"
            assert build_book(book_root(), draft, use_stored_outputs=True) == 0
            draft.rename(shared / "site")
    return shared / "site"


@pytest.fixture(scope="session")
def browser():
    names = ("chromium-headless-shell", "chromium", "chromium-browser")  # the lightest first
    chromium = next(filter(None, map(shutil.which, names)), None)
    if not chromium:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("no chromium on PATH")
    with sync_playwright() as playwright:
        # With no graphics card, Chromium would emulate one.
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
