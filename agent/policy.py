"""The policy protocol: all that the prover and the evaluator know of a model."""

from collections.abc import Sequence
from enum import StrEnum
from math import inf
from typing import Any, NamedTuple, Protocol, runtime_checkable

from polyagent.env.settings import SettingsError
from polyagent.verifier.expression import Expression

SURE_ABOVE = 5.0  # the paper's threshold on confidence
MAX_BEAM = 64
RULES = "rules"  # as a policy, it leaves every step to the exact rules, or to SymPy


class Aid(StrEnum):
    """A part of a step that code did for the network."""

    CALCULATOR = "calculator"  # it worked out the coefficients
    CODE_WROTE = "code-wrote-terms"  # it wrote or copied most of the terms
    CODE_SORTED = "code-sorted-terms"  # it did most of the ordering of a long list


class Proposal(NamedTuple):
    action: Any  # one of the environment's; None when the output does not spell a step
    log_probability: float
    confidence: float | None = None  # ln(p1/p2); None takes it from the other proposals
    is_bound: bool = False  # the true confidence is at least this
    note: str = ""  # why there is no action
    aids: frozenset[Aid] = frozenset()
    retries: int = 0  # outputs that the policy itself put to the kernel, and had refused, on the way to this one


@runtime_checkable
class Policy(Protocol):
    def propose(self, states: Sequence[Expression], beam: int) -> Sequence[Sequence[Proposal]]:
        """For each state, up to `beam` proposals for the next step, best first."""


def require_beam(beam: int) -> None:
    if not 1 <= beam <= MAX_BEAM:
        raise SettingsError(f"beam must be from 1 to {MAX_BEAM}")


def require_policy(policy: object, policy_only: bool, network_option: object) -> None:
    """Refuse a policy that cannot be used with these options.

    `network_option` says whether any option was given that chooses weights or a layout.
    """
    if policy is not None and policy != RULES and not isinstance(policy, Policy):
        raise SettingsError(f"a policy is {RULES!r} or has a method propose(states, beam), and {policy!r} is neither")
    if policy == RULES and (policy_only or network_option):
        raise SettingsError("the rules use no network, so they take no checkpoint, notation, variant or policy-only")


def ask(policy: Policy, states: Sequence[Any], beam: int) -> list[list[Proposal]]:
    """The policy's proposals, at least one for each state, with their confidences filled in where they can be."""
    replies = policy.propose(states, beam) if states else []
    try:
        ranked = [[_plain(Proposal(*proposal)) for proposal in reply[:beam]] for reply in replies]
    except (TypeError, ValueError) as error:
        raise SettingsError(
            f"a policy must give each state a list of (action, log-probability) pairs: {error}"
        ) from None
    if len(ranked) != len(states):
        raise SettingsError(f"the policy answered {len(ranked)} of {len(states)} states")
    return list(map(_completed, ranked))


def _plain(proposal: Proposal) -> Proposal:
    """The proposal with Python's floats in place of NumPy's or torch's.

    Rounding may have put a log-probability just above 0, so it is capped there.
    """
    score, confidence = float(proposal.log_probability), proposal.confidence
    if not score <= 1e-4:
        raise ValueError(f"it gave {score} as a log-probability, which must be 0 or less")
    return proposal._replace(
        log_probability=min(score, 0.0), confidence=None if confidence is None else float(confidence)
    )


def _completed(ranked: list[Proposal]) -> list[Proposal]:
    if len(ranked) < 2:
        return ranked or [Proposal(None, -inf, note="no proposal")]
    return [
        proposal._replace(confidence=proposal.log_probability - ranked[0 if rank else 1].log_probability)
        if proposal.confidence is None
        else proposal
        for rank, proposal in enumerate(ranked)
    ]
