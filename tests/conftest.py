import os
import shutil

import pytest
from jupyter_book.sphinx import build_sphinx
from playwright.sync_api import sync_playwright

from lib.book.notebooks import book_root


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
def site(tmp_path_factory, build_book):
    """The whole site, from the stored outputs, which nbval holds to be current."""
    folder = tmp_path_factory.mktemp("book") / "html"
    assert build_book(book_root(), folder, use_stored_outputs=True) == 0
    return folder


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
