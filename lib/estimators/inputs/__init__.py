"""Users' data to checked arrays. Start at ``design``, which the other modules serve."""
