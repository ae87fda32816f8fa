"""The tree of a formula, and the three ways to write one: Python, text and plain SymPy."""
