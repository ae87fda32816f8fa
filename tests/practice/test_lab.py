"""Work through a chapter in JupyterLab itself, as a new user would."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from lib.book.frames import FIGURES
from lib.book.notebooks import book_root

CHAPTER = "02_annihilator.ipynb"
RUNNING = 120_000  # milliseconds; a limit on a hang
# Words that only the solutions to Exercises 2.1 and 2.3 have.
SECRETS = re.compile(r"Step 2 is wrong|model_answer|The code confirms|✓ marked")


@pytest.fixture
def lab(browser, tmp_path):
    shutil.copy(book_root() / "chapters" / CHAPTER, tmp_path)
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = {name: value for name, value in os.environ.items() if name != FIGURES}
    env |= dict.fromkeys(homes, str(tmp_path / "home"))
    settings = tmp_path / "home/lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    # Otherwise only the cells on the screen are in the page.
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
    ]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(
        command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (
                re.search(r"(http://127.0.0.1:\d+/lab)(\?token=\w+)", x) for x in server.stderr
            )
            address, token = next(filter(None, found)).groups()
            with browser.new_context() as context:
                page = context.new_page()
                page.goto(f"{address}/tree/{CHAPTER}{token}")
                yield page
        finally:
            server.terminate()
            server.communicate()


def test_answers_are_marked_before_anything_is_run_and_run_all_gives_nothing_away(lab):
    notebook = lab.locator(".jp-Notebook")
    cell = notebook.locator(".jp-CodeCell", has_text='problem("rescaled-residuals")')
    expect(lab.get_by_text(re.compile(r"\| Idle"))).to_be_visible(timeout=RUNNING)
    expect(notebook).not_to_contain_text(SECRETS, use_inner_text=True)

    cell.locator(".cm-line").nth(3).click()
    for typed, verdict in (("c Y(i).t", "cannot be read"), ("c epsilonhat", "Right.")):
        lab.keyboard.press("Shift+Home")
        lab.keyboard.insert_text(typed)
        lab.keyboard.press("Control+Enter")
        expect(cell.locator(".jp-OutputArea")).to_contain_text(verdict, timeout=RUNNING)
        lab.keyboard.press("Enter")

    lab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    solution = notebook.locator(".jp-OutputArea details", has_text="Step 2 is wrong").first
    expect(solution).to_be_attached(timeout=RUNNING)
    expect(notebook.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(notebook).not_to_contain_text(SECRETS, use_inner_text=True)
    solution.locator("summary").first.click()
    expect(notebook).to_contain_text("Step 2 is wrong", use_inner_text=True)
