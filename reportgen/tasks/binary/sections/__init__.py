"""The sections that only a binary report has."""
