"""A pytest plugin: nbval's kernels inherit this environment, and must run as the book's own do."""

import os

from lib.book.notebooks import KERNEL_ENVIRONMENT

os.environ.update(KERNEL_ENVIRONMENT)
