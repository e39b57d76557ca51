"""Two classes, told apart by a score or a predicted label."""
