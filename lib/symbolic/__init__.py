"""Write algebra as on a blackboard, and have every step checked for all sizes."""
