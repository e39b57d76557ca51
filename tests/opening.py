from reportgen.dataset import open_dataset
from reportgen.tasks.registry import TASKS


def open_data(config, *args, **options):
    """The config's data, read as its task reads it."""
    return open_dataset(config, TASKS[config.task].data, *args, **options)
