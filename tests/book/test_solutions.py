"""What a solution cell shows when a reader runs it."""

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from lib.book.frames import FIGURES


def test_a_fold_promises_working_only_if_it_has_some(monkeypatch):
    monkeypatch.delenv(FIGURES, raising=False)
    check = 'record("exercise-1.1", assert_close("One", 1, 1))'
    sources = ["from lib.book import record, say\nfrom lib.verify import assert_close"]
    sources += [f"# Solution\n{code}" for code in (check, f"say('So.')\n{check}", "print(2)")]
    notebook = NotebookClient(new_notebook(cells=list(map(new_code_cell, sources)))).execute()
    folds = [cell.outputs[0].data["text/markdown"] for cell in notebook.cells[1:]]
    titles = [fold.partition("</summary>")[0].rpartition(">")[2] for fold in folds]
    assert titles == ["Check of the solution", "Worked solution", "Worked solution"]
