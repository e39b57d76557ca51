"""What is read of each sample."""

from reportgen.config.origin import Key
from reportgen.config.settings import Config, Source


def sample_names(config: Config) -> list[str]:
    return [sample.name for sample in config.samples]


def source_of(config: Config, position: int) -> tuple[Source, Key]:
    """Where a sample's rows are read from, and the setting that says so."""
    if own := config.samples[position].data:
        return own, ("samples", position, "data")
    return config.data or Source(), ("data",)


def config_of(config: Config, position: int) -> Config:
    """The config of one sample's rows. An earlier one keeps only the gates against it, and their slices."""
    source, _ = source_of(config, position)
    if position == len(config.samples) - 1:
        return config.model_copy(update={"data": source})
    gates = tuple(gate for gate in config.gates if gate.versus == config.samples[position].name)
    gated = [gate.slice for gate in gates]
    as_found = {"reference": None, "order": ()}  # it may lack the groups that these name
    return config.model_copy(
        update={
            "data": source,
            "gates": gates,
            "slices": tuple(
                listed.model_copy(update=as_found) for listed in config.slices if listed in gated
            ),
            "folds": config.folds if config.folds in gated else None,
        }
    )
