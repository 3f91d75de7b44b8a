"""How firmly a completion offers a formula as its answer.

This goes by a formula's place and form, and never by whether it is right. Otherwise the right one would stand out from
a list of guesses.
"""

from enum import IntEnum

from polyagent.env.llm.formulas import Formula
from polyagent.env.llm.task import Reader
from polyagent.env.llm.wording import CONCLUDES, DECLARES, EQUATES, TAKES_AS_OPERAND, ends_clause, follows, is_denied


class Firmness(IntEnum):
    NONE = 0
    MENTIONED = 1  # a finished sum somewhere in a sentence
    OFFERED = 2  # alone on its line, or after words such as "we get"
    DECLARED = 3  # after words such as "the answer is"
    BOXED = 4


def firmness(formula: Formula, reader: Reader) -> Firmness:
    if formula.is_marked and formula.is_alone:
        return Firmness.BOXED
    # Where a box or tag holds a sentence, the words tell its answer from the other formulas in it.
    in_prose = _firmness_in_prose(formula, reader)
    return Firmness.BOXED if formula.is_marked and in_prose else in_prose


def _firmness_in_prose(formula: Formula, reader: Reader) -> Firmness:
    text = formula.result.text
    if is_denied(formula) or reader.is_label(text):
        return Firmness.NONE
    if follows(DECLARES, formula) and ends_clause(formula):
        return Firmness.DECLARED
    if _is_check(formula, reader):
        return Firmness.NONE
    if formula.is_alone or (_is_led_up_to(formula, reader) and ends_clause(formula)):
        # Working often starts with a copy of the problem, and that must not outweigh what follows.
        return Firmness.MENTIONED if reader.is_problem(text) else Firmness.OFFERED
    # A single term, such as the x of "solve for x", turns up in a sentence too easily to count.
    is_mentioned = reader.is_new_sum(text) and not follows(TAKES_AS_OPERAND, formula)
    return Firmness.MENTIONED if is_mentioned else Firmness.NONE


def _is_led_up_to(formula: Formula, reader: Reader) -> bool:
    """Whether the text before the formula presents it as a result.

    That takes words such as "we get", or the problem itself followed by "is" or an equals sign. A formula that opens
    the completion needs neither.
    """
    is_of_problem = formula.subject is not None and reader.is_problem(formula.subject)
    is_equated = is_of_problem and (formula.is_equation or follows(EQUATES, formula))
    return is_equated or follows(CONCLUDES, formula) or not formula.before


def _is_check(formula: Formula, reader: Reader) -> bool:
    """Whether the formula only checks the answer.

    A check leads back to the problem, or goes from number to number, as in "at x = 1 we get 12".
    """
    text, subject = formula.result.text, formula.subject
    if subject is None:
        return False
    return reader.is_problem(text) or (reader.is_arithmetic(subject) and reader.is_arithmetic(text))
