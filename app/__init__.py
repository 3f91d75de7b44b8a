"""polyagent: a Transformer proves polynomial identities step by step, and a SymPy kernel checks every step.

Every import of a part of the package runs this file, so it exports lazily and never imports torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from polyagent.agent.loading import load_policy
    from polyagent.agent.policy import Policy, Proposal
    from polyagent.agent.text.policy import TextPolicy
    from polyagent.checking import Check, check, check_all
    from polyagent.env.llm.rewards import reward, step_rewards
    from polyagent.env.llm.trl import trl_reward, trl_step_reward
    from polyagent.evaluating import compare, evaluate
    from polyagent.factoring import factor, factor_all
    from polyagent.factorisation import Factorisation
    from polyagent.proof import Proof
    from polyagent.proving import prove, prove_all
    from polyagent.report import Comparison, Report
    from polyagent.statement_proof import StatementProof
    from polyagent.verifier.reading import InputError

__all__ = [
    "Check",
    "Comparison",
    "Factorisation",
    "InputError",
    "Policy",
    "Proof",
    "Proposal",
    "Report",
    "StatementProof",
    "TextPolicy",
    "check",
    "check_all",
    "compare",
    "evaluate",
    "factor",
    "factor_all",
    "load_policy",
    "prove",
    "prove_all",
    "reward",
    "step_rewards",
    "trl_reward",
    "trl_step_reward",
]

_HOMES = {
    "Check": "checking",
    "Comparison": "report",
    "Factorisation": "factorisation",
    "InputError": "verifier.reading",
    "Policy": "agent.policy",
    "Proof": "proof",
    "Proposal": "agent.policy",
    "Report": "report",
    "StatementProof": "statement_proof",
    "TextPolicy": "agent.text.policy",
    "check": "checking",
    "check_all": "checking",
    "compare": "evaluating",
    "evaluate": "evaluating",
    "factor": "factoring",
    "factor_all": "factoring",
    "load_policy": "agent.loading",
    "prove": "proving",
    "prove_all": "proving",
    "reward": "env.llm.rewards",
    "step_rewards": "env.llm.rewards",
    "trl_reward": "env.llm.trl",
    "trl_step_reward": "env.llm.trl",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'polyagent' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f"polyagent.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
