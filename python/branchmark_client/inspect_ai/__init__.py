"""A Branchmark suite as an Inspect AI task: `inspect eval branchmark_client/branchmark -T suite=SUITE`."""

from ..extras import require_extra

require_extra("inspect")

from .task import branchmark  # noqa: E402

__all__ = ["branchmark"]
