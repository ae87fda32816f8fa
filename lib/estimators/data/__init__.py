"""Users' data to checked arrays: frames, labels, formulas and games."""
