"""Tasks and rewards from a Branchmark service, for training loops."""

from .async_client import AsyncClient, AsyncEpisode
from .client import Client, Episode, Files
from .errors import BranchmarkError, InfrastructureError, Overloaded, RequestError, Unreachable
from .records import Budget, Grade, Score, Spent, Step, Task, Tool, ToolResult, Usage
from .service import Service

__all__ = [
    "AsyncClient",
    "AsyncEpisode",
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
    "Service",
    "Spent",
    "Step",
    "Task",
    "Tool",
    "ToolResult",
    "Unreachable",
    "Usage",
]
