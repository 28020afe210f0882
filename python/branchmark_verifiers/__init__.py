"""A Branchmark suite as a verifiers environment: `vf-eval branchmark-verifiers --env.taskset.suite SUITE`.

verifiers finds a plug-in by the name of a top-level package, and its classes by `__all__`.
"""

from branchmark_client.extras import require_extra

require_extra("verifiers")

from .harness import BranchmarkHarness  # noqa: E402
from .taskset import BranchmarkEnv, BranchmarkTaskset  # noqa: E402

__all__ = ["BranchmarkEnv", "BranchmarkHarness", "BranchmarkTaskset"]
