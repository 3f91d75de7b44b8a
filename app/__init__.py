"""polyagent: a Transformer proves polynomial identities step by step, and a SymPy kernel checks every step.

Every import of a part of the package runs this file, so it exports lazily and never imports torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from polyagent.agent.policy import Policy, Proposal
    from polyagent.benchmark import evaluate
    from polyagent.proof import Proof
    from polyagent.proving import prove, prove_all
    from polyagent.report import Report
    from polyagent.verifier.reading import InputError

__all__ = ["InputError", "Policy", "Proof", "Proposal", "Report", "evaluate", "prove", "prove_all"]

_HOMES = {
    "InputError": "verifier.reading",
    "Policy": "agent.policy",
    "Proof": "proof",
    "Proposal": "agent.policy",
    "Report": "report",
    "evaluate": "benchmark",
    "prove": "proving",
    "prove_all": "proving",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'polyagent' has no attribute {name!r}")
    return getattr(import_module(f"polyagent.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
