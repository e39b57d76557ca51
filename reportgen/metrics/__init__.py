"""Every formula, once. A declared metric is a constant, such as `ranking.roc_auc`."""

from reportgen.metrics.metric import Metric
from reportgen.metrics.own import metrics_of
from reportgen.metrics.registry import BUILT_IN, Registry

__all__ = ["BUILT_IN", "Metric", "Registry", "metrics_of"]
