"""Find the book's notebooks and execute them. The site, the ledger and the refresh all use this."""

import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from lib.book.exercises import lay_out, write_questions
from lib.book.frames import FIGURES
from lib.book.outline import page_paths

# Progress bars depend on timing, and BLAS threads would fight the other notebooks for cores.
KERNEL_ENVIRONMENT = {
    "TQDM_DISABLE": "1",
    "OMP_NUM_THREADS": "1",
    "PYTHONSTARTUP": str(Path(__file__).with_name("startup.py")),
    FIGURES: "still",
}

# JupyterLab would typeset the ">" that opens each line of a formula inside a quotation.
_QUOTED_DISPLAY = re.compile(r"^(> +)\$\$\n((?:>.*\n)+?)> +\$\$$", re.M)


@dataclass(frozen=True)
class Run:
    """An executed notebook, and what went wrong in it if anything did."""

    path: Path
    notebook: NotebookNode
    failure: str | None


def book_root() -> Path:
    """The folder with ``_config.yml``: inside the package when installed, else the checkout."""
    packaged = Path(__file__).with_name("source")
    return packaged if packaged.exists() else Path(__file__).parents[2]


def notebook_paths(root: Path) -> list[Path]:
    """The notebooks that ``_toc.yml`` lists, in reading order."""
    return [page for page in page_paths(root) if page.suffix == ".ipynb"]


def execute(path: Path, figures: str = "still") -> Run:
    """Run a notebook from the top in a new kernel. An error or a warning is a failure."""
    notebook = lay_out(nbformat.read(path, as_version=4), path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if not code:
        return Run(path, notebook, None)
    for cell in code:
        cell.outputs = []  # or cells after a failure would keep their stored evidence
    # With no kernel folders, "python3" is this interpreter and not one of the user's own.
    specs = KernelSpecManager(kernel_dirs=[])
    kernel = AsyncKernelManager(kernel_spec_manager=specs, transport_encryption="auto")
    # A graceful shutdown spends half a second on freeing memory.
    client = NotebookClient(
        notebook, kernel, timeout=600, record_timing=False, shutdown_kernel="immediate"
    )
    try:
        client.execute(env=os.environ | KERNEL_ENVIRONMENT | {FIGURES: figures}, cleanup_kc=True)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        return Run(path, notebook, str(error))
    warnings = [out.text for cell in code for out in cell.outputs if out.get("name") == "stderr"]
    return Run(path, notebook, "".join(warnings) or None)


def execute_all(paths: Iterable[Path], figures: str = "still") -> list[Run]:
    """Run notebooks side by side, a kernel to a core."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(partial(execute, figures=figures), paths))


def failure_report(runs: Iterable[Run]) -> str:
    """What went wrong in each notebook that failed, or nothing if all passed."""
    return "\n".join(f"{run.path.name} failed:\n{run.failure}" for run in runs if run.failure)


def store(run: Run) -> None:
    """Save the outputs, with the cells that the site folds away folded in JupyterLab too."""
    write_questions(run.notebook, run.path)
    for cell in run.notebook.cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = {"tags": tags} if tags else {}
        if cell.cell_type == "markdown":
            cell.source = _QUOTED_DISPLAY.sub(_on_one_line, cell.source)
        if {"check", "hide-input", "remove-input", "solution"} & set(tags):
            cell.metadata["jupyter"] = {"source_hidden": True, "outputs_hidden": "solution" in tags}
    run.notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    nbformat.write(run.notebook, run.path)


def _on_one_line(display: re.Match[str]) -> str:
    formula = " ".join(line.removeprefix(">").strip() for line in display[2].splitlines())
    return f"{display[1]}$$ {formula} $$"
