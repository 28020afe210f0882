"""Branchmark's tasks, tools and rewards for TRL's `GRPOTrainer`."""

from ..extras import require_extra

require_extra("trl")

from .arguments import grpo_arguments  # noqa: E402

__all__ = ["grpo_arguments"]
