from reportgen.dataset import open_dataset
from reportgen.tasks.registry import task_named


def open_data(config, *args, **options):
    """The config's data, read as its task reads it."""
    return open_dataset(config, task_named(config.task).data, *args, **options)
