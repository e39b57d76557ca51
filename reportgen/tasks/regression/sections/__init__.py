"""The sections that only a regression report has."""
