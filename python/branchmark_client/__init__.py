"""Tasks and rewards from a Branchmark service, for training loops."""

from .client import Client, Episode, Files
from .errors import BranchmarkError, InfrastructureError, Overloaded, RequestError, Unreachable
from .records import Budget, Grade, Score, Spent, Step, Task, Tool, ToolResult, Usage

__all__ = [
    "BranchmarkError",
    "Budget",
    "Client",
    "Episode",
    "Files",
    "Grade",
    "InfrastructureError",
    "Overloaded",
    "RequestError",
    "Score",
    "Spent",
    "Step",
    "Task",
    "Tool",
    "ToolResult",
    "Unreachable",
    "Usage",
]
