"""Django models of evaluation runs and of derived annotation-support data."""

from disambig.models.assistance import ClusterMember, LabelIssue, Paste, Refresh
from disambig.models.runs import Prediction, Run

__all__ = ["ClusterMember", "LabelIssue", "Paste", "Prediction", "Refresh", "Run"]
