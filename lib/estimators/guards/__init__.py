"""The checks that an estimate exists and is unique, each of which names the cause of a refusal."""
