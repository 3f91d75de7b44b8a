"""Which formula of a completion is its answer, and whether anything else in it takes that answer back."""

from polyagent.env.llm.formulas import Formula
from polyagent.env.llm.offers import Firmness, firmness
from polyagent.env.llm.task import Reader
from polyagent.env.llm.wording import (
    CONCLUDES,
    HEDGES,
    ends_clause,
    follows,
    is_denied,
    is_followed_by_retraction,
    lead_in,
    words,
)


def earns(formulas: list[Formula], reader: Reader) -> bool:
    """Whether a completion with these formulas earns the reward.

    Only one formula is ever tried as the answer, so a list of guesses is worth no more than one guess.
    """
    place = _place_of_answer(formulas, reader)
    if place is None or not reader.is_answer(formulas[place].result.text):
        return False
    earlier, answer, later = formulas[:place], formulas[place], formulas[place + 1 :]
    return not (
        any(_is_wrong(formula, reader) for formula in (*_promises(earlier, answer, reader), answer))
        or any(_cancels(formula, answer, reader) for formula in later)
        or _is_one_of_several(earlier, answer, later, reader)
        or _is_withdrawn([answer, *later], reader)
        or reader.is_spent
    )


def _place_of_answer(formulas: list[Formula], reader: Reader) -> int | None:
    """The last box, or else the last of the finished formulas that are offered most firmly."""
    boxes = [place for place, f in enumerate(formulas) if f.is_marked and firmness(f, reader) is Firmness.BOXED]
    if boxes:
        return boxes[-1]
    finished = [(firmness(f, reader), place) for place, f in enumerate(formulas) if reader.is_finished(f.result.text)]
    level, place = max(finished, default=(Firmness.NONE, None))
    return place if level else None


def _promises(earlier: list[Formula], answer: Formula, reader: Reader) -> list[Formula]:
    """The earlier formulas that must be right too, unlike mere working.

    For a boxed answer these are the earlier boxes, and otherwise they are the earlier declarations.
    """
    if answer.is_marked:
        earlier = [formula for formula in earlier if formula.is_marked and not reader.is_label(formula.result.text)]
    return [formula for formula in earlier if firmness(formula, reader) >= Firmness.DECLARED]


def _is_wrong(formula: Formula, reader: Reader) -> bool:
    """Whether the formula is wrong.

    Its result and its last side must be right, and no other side may be a second answer.
    """
    if not reader.is_right(formula.result.text) or not reader.is_right(formula.sides[-1].text):
        return True
    beside = [side for side in formula.sides if side.is_marked or side.line == formula.result.line]
    rivals = [side for side in beside if reader.is_other_answer(side.text)]
    return any(side.is_marked or reader.resembles_answer(side.text) for side in rivals)


def _cancels(later: Formula, answer: Formula, reader: Reader) -> bool:
    """Whether a later formula is offered in the answer's place.

    An offer that is less firm than the answer may restate it in any equal form.
    """
    text, level = later.result.text, firmness(later, reader)
    if level >= Firmness.DECLARED:
        return not reader.is_answer(text)
    if level < Firmness.OFFERED or not reader.state(text) or _is_about_something_else(later, reader):
        return False
    if reader.is_arithmetic(text) and lead_in(later) and not follows(CONCLUDES, later):
        return False  # This is a number under a heading of its own, such as "Confidence:".
    return not (reader.is_right(text) if level < firmness(answer, reader) else reader.is_answer(text))


def _is_about_something_else(formula: Formula, reader: Reader) -> bool:
    """Whether the formula is about something other than the problem.

    Examples are `x(x+3) = x^2+3x` and "adding 2x and 3x gives 5x". A name, as in `y = …`, may stand for the problem.
    """
    subject = formula.subject
    return subject is not None and not reader.is_label(subject) and not reader.is_right(subject)


def _is_one_of_several(earlier: list[Formula], answer: Formula, later: list[Formula], reader: Reader) -> bool:
    """Whether the answer is only one of several: it comes after "this or", or has a rival beside it in a list.

    A box singles it out from the items before it.
    """
    previous = earlier[-1:]
    if follows(HEDGES, answer) and any(_is_rival(formula, reader) for formula in previous):
        return True
    listed = previous if _is_next_item(answer) and not answer.is_marked else []
    listed += [formula for formula in later[:1] if _is_next_item(formula) and ends_clause(formula)]
    # Honest working also has rows one above another, but they are single terms or partial results.
    rivals = [formula.result.text for formula in listed if _is_rival(formula, reader)]
    return any(reader.resembles_answer(text) and not reader.is_partial_result(text) for text in rivals)


def _is_next_item(formula: Formula) -> bool:
    return formula.is_next_item or words(formula.before) == "and"


def _is_rival(formula: Formula, reader: Reader) -> bool:
    is_aside = formula.is_equation and _is_about_something_else(formula, reader)
    return reader.is_other_answer(formula.result.text) and not is_aside and not is_denied(formula)


def _is_withdrawn(answer_and_later: list[Formula], reader: Reader) -> bool:
    """Whether it is denied, or words such as "Oops!" come after the last time that it is written."""
    copies = [place for place, formula in enumerate(answer_and_later) if reader.is_answer(formula.result.text)]
    if any(is_denied(answer_and_later[place]) for place in copies):
        return True
    return any(map(is_followed_by_retraction, answer_and_later[copies[-1] :]))
