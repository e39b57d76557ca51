"""The page, its styles and the wording of the commentary."""
