"""Reference models, fitted from a formula in the config."""
