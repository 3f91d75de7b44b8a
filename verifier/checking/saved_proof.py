"""Marking the output of `prove --json`: each record is replayed through the kernel."""

import json
import re
from collections.abc import Iterator
from typing import Any

from polyagent.verifier.certificates import statement_json
from polyagent.verifier.certificates.proof_json import FORMAT_VERSION, Objection, replayed
from polyagent.verifier.checking.marking import Entry, Marking
from polyagent.verifier.decision import Answer
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import is_complete
from polyagent.verifier.printer import shorten
from polyagent.verifier.reading import InputError
from polyagent.verifier.steps import Refusal, Rule

_NOT_SPACE = re.compile(r"\S")


def is_saved_proof(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"', text))


def mark_saved_proofs(text: str) -> Iterator[Marking]:
    """Mark each record of the text, which is JSON Lines or the same objects spread over several lines each."""
    decoder, start, end, line = json.JSONDecoder(object_pairs_hook=_without_repeats), 0, 0, 1
    while found := _NOT_SPACE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        first_line_end = text.find("\n", start) + 1 or len(text)
        # A record on one line is decoded alone, since an error costs time in proportion to its place in the text.
        source, offset = (text, 0) if text[start:first_line_end].strip() == "{" else (text[start:first_line_end], start)
        try:
            record, end = decoder.raw_decode(source, start - offset)
        except ValueError, RecursionError:
            yield _unreadable(line, text[start:first_line_end], "this is not a whole JSON object with distinct keys")
            end = first_line_end if offset or source is not text else len(text)
        else:
            end += offset
            yield _mark(record, line)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse an object that repeats a key, since a reader of the file and the check might see different values."""
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError
    return fields


def _mark(record: Any, line: int) -> Marking:
    entries: list[Entry] = []

    def notice(text: str, what: Expression | Rule) -> None:
        entries.append(Entry(line, text, stated_rule=what) if isinstance(what, Rule) else Entry(line, text, what))

    try:
        if "error" in record:
            return _unreadable(line, str(record["input"]), f"there is no proof: {record['error']}")
        is_statement = record.get("kind") == statement_json.KIND
        known = statement_json.FORMAT_VERSION if is_statement else FORMAT_VERSION
        if type(version := record["version"]) is not int or version != known:
            return _unreadable(line, "", f"the proof has format version {version}; this release reads {known}")
        if is_statement:
            if (answer := statement_json.replayed(record, notice).answer) is Answer.FALSE:
                raise statement_json.StatementObjection("the statement is false, as the record's point shows")
            if answer is Answer.PROVED:
                return Marking.of(entries, True, None)
            note = "The record neither proves nor refutes the statement, which may be true or false."
            return Marking.of(entries, False, None)._replace(note=note, is_undecided=True)
        if (outcome := replayed(record, notice)).counterexample:
            evidence = "the steps hold, and show" if outcome.complete else "the record's point shows"
            raise Objection(f"{evidence} that the identity is false")
    except (Objection, Refusal) as objection:
        entries[0 if isinstance(objection, statement_json.StatementObjection) else -1].objection = str(objection)
        return Marking.of(entries, False, None)
    except InputError as error:
        return Marking.of([*entries, Entry(line, error.text, error=error)], False, None)
    except KeyError as field:
        return _unreadable(line, "", f"this is not the output of prove --json: it lacks the field {field}")
    except TypeError, ValueError, AttributeError:
        return _unreadable(line, "", "this is not the output of prove --json: a field has a value of the wrong kind")
    end = next((side.right for side in outcome.sides if not is_complete(side, outcome.goal)), None)
    return Marking.of(entries, outcome.verified, end, outcome.goal)


def _unreadable(line: int, text: str, cause: str) -> Marking:
    text = shorten(text.strip(), 200)
    return Marking.unreadable(line, text, InputError(shorten(cause, 300), text))
