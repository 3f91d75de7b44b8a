"""A proof as lines of styled text: how the input was read, each step, and the verdict."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from polyagent.agent.derivation import Author, Derivation, ProofStep, Refused
from polyagent.display.console import WIDTH, hanging, with_phrase
from polyagent.display.credit import credit, summary
from polyagent.display.factors import factored
from polyagent.verifier.decimals import Write
from polyagent.verifier.expansion import normal_form
from polyagent.verifier.expression import ZERO, Term, Terms, all_terms, polynomial
from polyagent.verifier.methods import explain
from polyagent.verifier.outcome import Factored, Outcome
from polyagent.verifier.phrases import phrase_of
from polyagent.verifier.printer import MARK, shorten, show, show_number, show_terms
from polyagent.verifier.steps import Rule

FIRST_STEPS, LAST_STEPS = 24, 8  # of a longer derivation, only these are shown
LONGEST_CHANGE = 300  # characters
LONGEST_CONTEXT = 120
_RULE_STYLES = {Rule.FAC: "bold magenta", Rule.MUL: "bold blue", Rule.SUM: "bold cyan", Rule.SPLIT: "bold yellow"}
_INDENT = 6


def trace(
    sides: Sequence[Derivation], outcome: Outcome, verbose: bool = False, width: int = WIDTH, write: Write = str
) -> Text:
    lines: list[Text] = []
    titles = ["Read as"] if len(sides) == 1 else ["Left side", "Right side"]
    is_equation = isinstance(outcome, Factored) and outcome.is_equation
    for title, side in zip(titles, sides, strict=True):
        start = Text(shorten(write(show(side.theorem.left)), 2 * LONGEST_CHANGE) + " = 0" * is_equation, "bold")
        lines += hanging(Text(f"{title}  ", "dim"), start, width)
        # Where a point settled the matter before any step, the verdict says all that there is to say.
        lines += (
            [Text(), *step_lines(side, verbose, width, write)] if side.steps or not outcome.counterexample else [Text()]
        )
    steps = [step for side in sides for step in side.steps]
    return Text("\n").join([*lines, *_verdict(steps, outcome, width, write)])


def step_lines(side: Derivation, verbose: bool, width: int, write: Write = str) -> Iterator[Text]:
    count = len(side.steps)
    hidden = range(FIRST_STEPS + 1, count - LAST_STEPS + 1) if count > FIRST_STEPS + LAST_STEPS + 4 else range(0)
    for number, (step, state) in enumerate(zip(side.steps, side.theorem.states(), strict=True), 1):
        site, after = step.verified.site, step.verified.after
        if number not in hidden:
            yield from _heading(number, step, width)
            if verbose or step.by is not Author.POLICY:
                yield from _refusals(step.refused if verbose else step.refused[:1], verbose, width)
            method, between = explain(step.verified) or (phrase_of(step.verified), ())
            lines = [(Text(shorten(write(show(line)), LONGEST_CHANGE)), phrase) for phrase, line in between]
            for line, phrase in [*lines, (_changed(write(show(state, site, len(after.products[0])))), method)]:
                yield from with_phrase(Text("= ".rjust(_INDENT)), line, phrase, width)
        elif number == hidden.start:
            yield Text(f"  … {len(hidden):,} more verified steps; --json has them all", "dim")
    yield from _refusals(side.refused if verbose else side.refused[:1], verbose, width)
    if side.steps or side.refused:
        yield Text()


def _heading(number: int, step: ProofStep, width: int) -> list[Text]:
    rule = step.verified.rule
    lead = Text.assemble((f"{number:>3} ", "dim"), (rule, _RULE_STYLES[rule]), ("  ✓ ", "green"))
    return hanging(lead, credit(step), width)


def _refusals(refusals: tuple[Refused, ...], verbose: bool, width: int) -> Iterator[Text]:
    for proposal, reason in refusals:
        for i, part in enumerate([proposal, reason] if proposal and verbose else [reason]):
            yield from hanging(Text(("" if i else "✗ ").rjust(_INDENT), "red"), Text(part, "red"), width)


def _changed(marked: str) -> Text:
    before, change, after = marked.split(MARK)
    return Text.assemble(
        before if len(before) <= LONGEST_CONTEXT else "… " + before[-LONGEST_CONTEXT:].partition(" ")[2],
        (shorten(change, LONGEST_CHANGE), "bold green"),
        after if len(after) <= LONGEST_CONTEXT else after[:LONGEST_CONTEXT].rpartition(" ")[0] + " …",
    )


def _verdict(steps: list[ProofStep], outcome: Outcome, width: int, write: Write) -> Iterator[Text]:
    if not (outcome.complete or outcome.counterexample):
        done = "factored" if isinstance(outcome, Factored) else "proved"
        yield Text(f"✗ Not {done}: the policy gave no next step that the kernel accepts.", "bold red")
    elif isinstance(outcome, Factored):
        yield from factored(steps, outcome, width, write)
    elif example := outcome.counterexample:
        how = "have different normal forms" if outcome.complete else "differ at a point"
        yield Text(f"✗ False: the sides {how}.", "bold red")
        point = ", ".join(f"{name} = {value}" for name, value in example.point.items())
        left, right = (shorten(write(show_number(value)), 60) for value in (example.left, example.right))
        values = f"the left side is {left} and the right side is {right}"
        gap = write(show_terms(example.difference))
        shown = Text(gap if outcome.complete else shorten(gap, LONGEST_CHANGE), "bold")
        yield from hanging(Text("Left − right  ", "dim"), shown, width)
        yield from hanging(Text(), Text(f"At {point} {values}." if point else f"Here {values}."), width)
        for advice in _advice(outcome, example.difference):
            yield from hanging(Text(), Text(advice), width)
    else:
        yield from hanging(
            Text("✓ ", "bold green"),
            Text(f"Proved in {summary(steps)}" if steps else "Already in normal form.", "green"),
            width,
        )
        title = "Result  " if len(outcome.sides) == 1 else "Both sides  "
        yield from hanging(Text(title, "dim"), Text(write(show(outcome.sides[0].right)), "bold"), width)


def _advice(outcome: Outcome, difference: Terms) -> Iterator[str]:
    """A line of advice for a false identity that was probably meant as something else."""
    degrees = [max(sum(n for _, n in term.monomial) for term in all_terms(side.right)) for side in outcome.sides]
    if unit := next((name for name in ("i", "I", "j") if _vanishes_with_unit(difference, name)), None):
        yield f'It holds when {unit}^2 = -1: add --given "{unit}^2 = -1".'
    elif (
        len(outcome.variables) == 1
        and outcome.complete
        and difference[0].monomial
        and (min(degrees) == 0 or max(degrees) == 1)
    ):
        yield "So this is not an identity. To prove what follows from it, put it after --given."


def _vanishes_with_unit(terms: Terms, name: str) -> bool:
    def lowered(term: Term) -> Term:
        powers = ((other, n % 2 if other == name else n) for other, n in term.monomial)
        sign = (-1) ** (dict(term.monomial).get(name, 0) // 2)
        return Term(sign * term.coefficient, tuple([(other, n) for other, n in powers if n]))

    return normal_form(polynomial(tuple(map(lowered, terms)))) == ZERO
