"""The sections that only a multiclass report has."""
