"""The output of `prove --json`, replayed through the kernel. Every claim that it makes about the algebra must hold."""

import json
import re
from collections.abc import Iterator
from typing import Any

from polyagent.verifier.checking.marking import Entry, Marking
from polyagent.verifier.expression import Expression, names_in
from polyagent.verifier.kernel import difference, verify
from polyagent.verifier.points import value_at
from polyagent.verifier.printer import shorten, show, show_number, show_terms
from polyagent.verifier.reading import InputError, read, read_problem
from polyagent.verifier.steps import Granularity, Refusal, Rule, Step

FORMAT_VERSION = 1
LARGEST_COORDINATE = 20_000  # of a counterexample: one more than its degree always suffices

_NOT_SPACE = re.compile(r"\S")


class _Objection(Exception):
    pass


def is_saved_proof(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"', text))


def mark_saved_proofs(text: str) -> Iterator[Marking]:
    """JSON Lines, or the same objects spread over several lines each."""
    decoder, start, end, line = json.JSONDecoder(object_pairs_hook=_without_repeats), 0, 0, 1
    while found := _NOT_SPACE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        first_line_end = text.find("\n", start) + 1 or len(text)
        # A record on one line is decoded alone, since an error costs time in proportion to its place in the text.
        source, offset = (text, 0) if text[start:first_line_end].strip() == "{" else (text[start:first_line_end], start)
        try:
            record, end = decoder.raw_decode(source, start - offset)
        except (ValueError, RecursionError):
            yield _unreadable(line, text[start:first_line_end], "this is not a whole JSON object with distinct keys")
            end = first_line_end if offset or source is not text else len(text)
        else:
            end += offset
            yield _mark(record, line)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated key, a reader of the file and the check might see different values."""
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError
    return fields


def _mark(record: Any, line: int) -> Marking:
    entries: list[Entry] = []
    try:
        if "error" in record:
            return _unreadable(line, str(record["input"]), f"there is no proof: {record['error']}")
        if type(version := record["version"]) is not int or version != FORMAT_VERSION:
            return _unreadable(line, "", f"the proof has format version {version}; this release reads {FORMAT_VERSION}")
        ends = _replay_all(record, line, entries)
    except (_Objection, Refusal) as objection:
        entries[-1].objection = str(objection)
        return Marking.of(entries, False, None)
    except InputError as error:
        return Marking.of([*entries, Entry(line, error.text, error=error)], False, None)
    except KeyError as field:
        return _unreadable(line, "", f"this is not the output of prove --json: it lacks the field {field}")
    except (TypeError, ValueError, AttributeError):
        return _unreadable(line, "", "this is not the output of prove --json: a field has a value of the wrong kind")
    open_ends = [end for end in ends if not end.is_normal]
    return Marking.of(entries, not open_ends, next(iter(open_ends), None))


def _replay_all(record: Any, line: int, entries: list[Entry]) -> list[Expression]:
    granularity, variables = Granularity(record["granularity"]), frozenset(record["variables"])
    starts, chains = (
        read_problem(record["input"], variables),
        [record, *([record["right"]] if "right" in record else [])],
    )
    ends = []
    for start, chain in zip(starts, chains, strict=False):
        entries.append(Entry(line, show(start), start))
        _require(len(starts) == len(chains), "the input has another number of sides")
        _require(read(chain["start"], variables) == start, "the start is not the input")
        _require(names_in(start) <= variables, "the list of variables is incomplete")
        state = start
        for claimed in chain["steps"]:
            step = Step(Rule(claimed["rule"]), tuple(claimed["site"]), read(claimed["after"], variables))
            entries.append(Entry(line, f"{claimed['before']} → {claimed['after']}", stated_rule=step.rule))
            verified, state = verify(state, step, granularity)
            _require(read(claimed["before"], variables) == verified.before, "`before` is not what is at that site")
        _require(chain["result"] == (show(state) if state.is_normal else None), "the result is not where the steps end")
        ends.append(state)
    complete = all(end.is_normal for end in ends)
    _require(record["verified"] is (complete and ends[0] == ends[-1]), "`verified` does not follow from the steps")
    if complete and ends[0] != ends[-1]:
        _require_counterexample(record, *ends)
        raise _Objection("the steps hold, and show that the identity is false")
    _require(not record.keys() & {"difference", "counterexample"}, "a counterexample is claimed, but not shown")
    return ends


def _require_counterexample(record: Any, left: Expression, right: Expression) -> None:
    _require(record["difference"] == show_terms(difference(left, right)), "`difference` is not left minus right")
    example = record["counterexample"]
    point = example["point"]
    _require(all(type(x) is int and abs(x) <= LARGEST_COORDINATE for x in point.values()), "the point is out of range")
    values = [show_number(value_at(side, point)) for side in (left, right)]
    _require(values == [example["left"], example["right"]] and len(set(values)) == 2, "the counterexample is not one")


def _require(holds: bool, objection: str) -> None:
    if not holds:
        raise _Objection(objection)


def _unreadable(line: int, text: str, cause: str) -> Marking:
    text = shorten(text.strip(), 200)
    return Marking.unreadable(line, text, InputError(shorten(cause, 300), text))
