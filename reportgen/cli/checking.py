"""What `reportgen check` says of the features."""

from collections.abc import Iterator

from reportgen.dataset import Facts
from reportgen.messages import listing, quote

_MOST_NAMED = 50


def features_found(facts: Facts) -> Iterator[str]:
    """The features by kind, and the columns that `all` left out, each with the reason."""
    if not facts.features:
        yield "No column can be a feature."
    for kind, numeric in (("Numeric", True), ("Categorical", False)):
        if names := [quote(feature.name) for feature in facts.features if feature.numeric == numeric]:
            yield f"{kind} features: {listing(names, _MOST_NAMED)}."
    left_out = [f"{quote(name)} ({why.replace('_', ' ')})" for name, why in facts.not_features.items()]
    if left_out:
        yield f"Not features: {listing(left_out, _MOST_NAMED)}."
