"""Formulas, read as R reads them. formulaic parses them, and supplies splines and contrasts."""
