"""The book as it is stored, read once for all the tests. None of them may change it."""

import nbformat

from lib.book.notebooks import book_root, notebook_paths
from lib.book.outline import Outline

OUTLINE = Outline(book_root())
NOTEBOOKS = {path.stem: nbformat.read(path, as_version=4) for path in notebook_paths(book_root())}
