"""Typesetting, plain text and reports, each a function of the tree."""
