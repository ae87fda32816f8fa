import os

from lib.book.notebooks import KERNEL_ENVIRONMENT

# nbval's kernels inherit this environment, and must run as the book's own do.
os.environ.update(KERNEL_ENVIRONMENT)
