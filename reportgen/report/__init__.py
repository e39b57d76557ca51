"""An evaluation and its review, as a page, a PDF and files for programs."""
