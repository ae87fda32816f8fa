"""What each of the book's kernels runs first, in place of the user's own ``PYTHONSTARTUP``."""

import gc

# Imports and proofs make many small objects and little garbage. At Python's default of 700, the
# collector takes a tenth of a chapter's time.
gc.set_threshold(50_000)
