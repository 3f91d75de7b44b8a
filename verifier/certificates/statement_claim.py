"""What every certificate of a statement is made from."""

from typing import NamedTuple

from polyagent.verifier.certificates.claim import Chain, Claim
from polyagent.verifier.decimals import Write
from polyagent.verifier.decision import Answer, Decision
from polyagent.verifier.statements import Witness


class StatementClaim(NamedTuple):
    decision: Decision
    chains: list[Chain]  # from the total of each witness to 0
    number: int = 0  # tells the claims of one file apart
    write: Write = str  # for handouts only

    @property
    def remark(self) -> str:
        """What a reader must know before taking the rest for a proof."""
        if self.decision.answer is Answer.FALSE:
            return f"The statement is false{f' at {self.decision.place}' * bool(self.decision.place)}."
        if self.decision.answer is Answer.NOT_PROVED:
            return "Not proved: there is neither a checked witness nor a counterexample."
        return "No real numbers meet the hypotheses." * self.decision.contradictory

    @property
    def identities(self) -> list[tuple[Witness, Claim]]:
        """Each witness with the proof of its identity. The list is empty unless the statement is proved."""
        pairs = zip(self.decision.witnesses, self.chains, strict=True) if self.decision.truth else ()
        return [(witness, Claim([chain], self.decision.variables)) for witness, chain in pairs]
