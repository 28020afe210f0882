from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Task:
    id: str
    kind: str
    target: str
    language: str
    proven: bool
    """False where no reference shows that the task can be solved."""
    modes: tuple[str, ...]
    """The first is the default."""
    solve_rate: float | None = None
    """From `branchmark calibrate`, where it has rated the task."""

    @staticmethod
    def read(data: Mapping[str, Any]) -> "Task":
        fields = [data[name] for name in ("id", "kind", "target", "language", "proven")]
        return Task(*fields, modes=tuple(data["modes"]), solve_rate=data.get("solveRate"))


@dataclass(frozen=True)
class Grade:
    passed: bool
    reward: float
    """On the kind's own scale."""
    normalized: float
    """From 0 to 1, for every kind."""
    outcome: str
    evidence: Mapping[str, Any]
    """The kind's further fields."""

    @staticmethod
    def read(data: Mapping[str, Any]) -> "Grade":
        rest = dict(data)
        return Grade(rest.pop("passed"), rest.pop("reward"), rest.pop("normalized"), rest.pop("outcome"), rest)


@dataclass(frozen=True)
class Budget:
    seconds: float
    turns: int
    queries: int
    tokens: int | None = None
    dollars: float | None = None


@dataclass(frozen=True)
class Usage:
    """What one model call cost."""

    tokens: int
    """Input and output, cached ones included."""
    dollars: float | None = None


@dataclass(frozen=True)
class Spent:
    """What you have not reported is None."""

    tokens: int | None
    dollars: float | None
    turns: int | None
    tool_calls: int

    @staticmethod
    def read(data: Mapping[str, Any]) -> "Spent":
        return Spent(data["tokens"], data["dollars"], data["turns"], data["toolCalls"])


@dataclass(frozen=True)
class Score:
    passed: bool
    reward: float
    normalized: float


@dataclass(frozen=True)
class Step:
    """The grade of what was in place once this much was spent. It holds until the next step."""

    spent: Spent
    score: Score | None
    """None where it is not known."""

    @staticmethod
    def read(data: Mapping[str, Any]) -> "Step":
        score = data["score"]
        return Step(Spent.read(data), score and Score(score["passed"], score["reward"], score["normalized"]))


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    input_schema: Mapping[str, Any]
    """A JSON Schema."""

    def for_openai(self) -> dict[str, Any]:
        """As an item of `tools` in OpenAI's chat API."""
        function = {"name": self.name, "description": self.description, "parameters": self.input_schema}
        return {"type": "function", "function": function}


@dataclass(frozen=True)
class ToolResult:
    output: str
    """For the model, whether or not the call was carried out."""
    is_error: bool = False
    """The model named no tool or gave wrong arguments, or the episode has stopped."""
