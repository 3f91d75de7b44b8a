"""Other ways to read the page, which are tried before a line is called wrong.

If one of them makes the line right, that is a "doubt", and the line is called unreadable.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile, pairwise, product, takewhile

from polyagent.verifier import kernel
from polyagent.verifier.checking.marking import Entry
from polyagent.verifier.expression import Expression, names_in
from polyagent.verifier.finished import finished_terms
from polyagent.verifier.limits import TooLarge, require_within_limits
from polyagent.verifier.reading import InputError, read
from polyagent.verifier.reading.lines import BULLET_DOUBT, DASH
from polyagent.verifier.reading.numbering import LABEL_DOUBT
from polyagent.verifier.reading.spellings import GROUP, STRUCK_OUT
from polyagent.verifier.reading.working import Row

Doubt = tuple[int, str]  # the place of an entry, and a message that names its two readings

_RUN = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{2,}")
_LEADING_WORD = re.compile(r"[A-Z][a-z]+|[A-Za-z]{2,}(?=[.]?$| ++[^-+*/^−–])")
_LEAD_IN = re.compile(r"([A-Za-z]{2,}) ++[^-+*/^−–]")
_HEADING = re.compile(r"[0-9]{1,4}([-/])[0-9]{1,2}\1[0-9]{2,4}|[0-9]{1,4}[A-Za-h]?|[A-Z][0-9]*")
_SCORE = re.compile(r"[0-9]{1,3}(?:\.5)? ?/ ?[0-9]{1,3}")
_LONGEST_SUM = 12  # entries
_UNIT = r"(?:[ckm]?m|[gshLNJ])(?:\^?[23]|[²³])?"
# What may be written on a line without being part of its maths, each with its message.
_AT_THE_START = [
    (re.compile(f"^{DASH.pattern}"), BULLET_DOUBT),
    (re.compile(r"^(?:[0-9]++(?:[-–](?=[ (])|[a-h] (?! *[-+])|(?:\.[0-9]++)? (?=\())|\([ivx]++\))"), LABEL_DOUBT),
]
_ANYWHERE = [
    (
        re.compile(
            rf"(?<=[\w)\]}}])(?:(?: ++| *+[-–—]++ *+)[(\[](?:[0-9.]++|[a-h]|[ivx]+|{_UNIT})[)\]]"
            rf"|(?:(?<=\))| ++){_UNIT})\.?$"
        ),
        "{} may be an equation number, a unit or maths: put # before it, or * before a factor",
    ),
    (re.compile(rf"[-+−]? ?{STRUCK_OUT}{GROUP}"), "what is struck out has two readings: delete it"),
]


def doubts(entries: list[Entry], rows: list[Row], declared: frozenset[str]) -> dict[int, str]:
    """The places of the entries that have a second reading, each with its message. All the entries are readable."""
    # An entry is "loose" if no = ties it to the one before. Only then may it be something other than a step.
    first_sides = {(row.number, row.sides[0]) for row in rows if not row.continues}
    loose = [place == 0 or (entry.line, entry.text) in first_sides for place, entry in enumerate(entries)]
    found = dict([*_headings(entries, loose), *_words(entries, declared)])
    names = declared | names_of(entries[:1])
    for place, entry in enumerate(entries):
        if entry.slip and place not in found:
            found |= _trimmed(entries, loose, place, names) or _parts(entries, loose, place, names)
        if entry.slip and place not in found and place - 1 not in found and loose[place]:
            found.update(_after_the_end(entries, loose, place))
    return found


def equal(left: Expression, right: Expression) -> bool:
    """Whether the two expressions are equal. Raises TooLarge."""
    return kernel.leap(kernel.start(left), right, require_within_limits) is not None


def names_of(entries: list[Entry]) -> frozenset[str]:
    return frozenset().union(*(names_in(entry.expression) for entry in entries if entry.expression))


def _words(entries: list[Entry], declared: frozenset[str]) -> Iterator[Doubt]:
    """Doubt a line that may be a word. Two new letters together count as a word, but one new letter is a slip."""
    problem = 0
    # A line above the problem, such as a pupil's name, has letters that the lines after it lack.
    while problem + 1 < len(entries) and entries[problem + 1].slip:
        entry, known = entries[problem], declared | names_of(entries[problem + 1 : problem + 3])
        if not ((word := _LEADING_WORD.match(entry.text)) and _is_word(word[0], entry, known, names_of([entry]))):
            break
        yield problem, _word_message(word[0])
        problem += 1
    known = declared | names_of(entries[problem : problem + 1])
    for place, entry in dropwhile(lambda pair: not pair[1].slip, enumerate(entries[problem + 1 :], problem + 1)):
        if runs := [run for run in _RUN.findall(entry.text) if not known.issuperset(run)]:
            names = names_of([entry])
            yield from ((place, _word_message(run)) for run in runs if _is_word(run, entry, known, names))


def _is_word(run: str, entry: Entry, known: frozenset[str], own_names: frozenset[str]) -> bool:
    new = own_names.intersection(run) - known  # so the letters of a longer name, such as theta, do not count
    leads_in = (lead_in := _LEAD_IN.match(entry.text)) and lead_in[1] == run
    return len(new) > (0 if leads_in else 1) or (run == entry.text and run.istitle() and run[0] in new)


def _word_message(word: str) -> str:
    return f"{word} may be a word or a product: put # before a remark or a name, or write {'*'.join(word)}"


def _headings(entries: list[Entry], loose: list[bool]) -> Iterator[Doubt]:
    """Doubt a date, a class or a number at the top of the page, if the line below it has other variables."""
    count = len(list(takewhile(lambda entry: _HEADING.fullmatch(entry.text), entries)))
    below = names_of(entries[count : count + 1])
    if below and entries[count].slip and all(loose[: count + 1]) and below.isdisjoint(names_of(entries[:count])):
        yield from (
            (place, "this may be a heading, a date or the problem: put # before a heading") for place in range(count)
        )


def _trimmed(entries: list[Entry], loose: list[bool], place: int, names: frozenset[str]) -> dict[int, str]:
    """Doubt a step that would be right without a bullet, a label or an ending on either of its lines."""
    readings = [_trimmings(entries[one].text, one, loose[one]) for one in (place - 1, place)]
    for (before, left_out_before), (after, left_out_after) in product(*readings):
        if (left_out := left_out_before | left_out_after) and _are_equal([before], [after], names):
            return left_out
    return {}


def _trimmings(text: str, place: int, is_loose: bool) -> list[tuple[str, dict[int, str]]]:
    """The text with none, some or all of its marks left out, and the doubt that goes with each such reading."""
    readings: list[tuple[str, dict[int, str]]] = [(text, {})]
    for pattern, message in _AT_THE_START * is_loose + _ANYWHERE:
        if mark := pattern.search(text):
            doubt = {place: message.format(mark[0].strip()[:20])}
            readings += [(pattern.sub("", reading), doubt) for reading, _ in readings]
    return readings


def _parts(entries: list[Entry], loose: list[bool], place: int, names: frozenset[str]) -> dict[int, str]:
    """Doubt lines that may be parts of one sum, because a long line was wrapped or each product got its own line."""
    # An entry that is tied and right only works out a part, as the 3x of x*3 = 3x does.
    limit = min(len(entries), place + _LONGEST_SUM)
    starts = [one for one in range(place, limit) if loose[one] or entries[one].slip]
    texts = [entries[one].text for one in starts]
    before, message = entries[place - 1].text, "these lines may be steps or the parts of one sum: write it on one line"
    for count, (last, stop) in enumerate(pairwise([*starts, limit]), 1):
        if count > 1 and not loose[last]:
            break
        if count > 1 and entries[last].slip and _are_equal(texts[:count], [before], names):
            return dict.fromkeys(range(place, stop), message)
        may_go_on = place == 1 and loose[1] and texts[0][0] in "+-−–"  # The problem itself may have been wrapped.
        if may_go_on and stop < limit and _are_equal([before, *texts[:count]], [texts[count]], names):
            return dict.fromkeys(range(stop), message)
    return {}


def _after_the_end(entries: list[Entry], loose: list[bool], place: int) -> Iterator[Doubt]:
    """Doubt a line after an answer, since it may be the teacher's score or the next exercise."""
    before, entry = entries[place - 1 : place + 1]
    if place > 1 and _SCORE.fullmatch(entry.text) and (names_of([before]) or _is_expanded(before)):
        yield place, "this may be a score or a step: put # before a score"
    starts_a_chain = place + 1 < len(entries) and not loose[place + 1]
    # An exercise in expanding ends with an expanded line, and one in factoring starts with one.
    is_factoring = _is_expanded(entry) and _is_expanded(entries[0])
    if place > 1 and starts_a_chain and (_is_expanded(before) or is_factoring):
        yield place, "this may be a new exercise or a step: put a line of --- before an exercise, or = before a step"


def _is_expanded(entry: Entry) -> bool:
    return entry.expression is not None and finished_terms(entry.expression) is not None


def _are_equal(left: list[str], right: list[str], names: frozenset[str]) -> bool:
    """Whether two sums of texts are equal."""
    try:
        return equal(
            *(Expression(tuple([p for text in side for p in read(text, names).products])) for side in (left, right))
        )
    except InputError, TooLarge:
        return False
