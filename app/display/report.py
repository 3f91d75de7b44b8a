"""A benchmark's results in the terminal: a summary, and then the tables."""

from collections.abc import Callable, Iterator, Sequence

from rich.console import Group
from rich.text import Text

from polyagent.agent.evaluation.metrics import LEAST_SURE, WANTED_PRECISION, calibration, with_confidence
from polyagent.agent.evaluation.results import Results
from polyagent.display.failed_steps import failed_steps
from polyagent.display.tables import Columns, Row, percentage, table_of
from polyagent.verifier.goals import Goal
from polyagent.verifier.reading.errors import printable

ENOUGH_ERRORS = 20  # to say something about calibration
_MARKS = {True: "in", False: "out", None: "?"}


def _rate(key: str, part: str | None = None) -> Callable[[Row], str]:
    return lambda row: percentage((row[part] if part else row)[key])


def _published(key: str) -> Callable[[Row], str]:
    return lambda row: str((row["published"] or {}).get(key, ""))


_CONFIG: Columns = {"Config": lambda row: row["config"]}
_ACCURACY: Columns = {
    "Dist.": lambda row: _MARKS[row["in_distribution"]],
    "Full proof": _rate("full_proof_accuracy"),
    "95% interval": lambda row: "–".join(map(percentage, row["full_proof_interval"])),
    "Paper": _published("full_proof_accuracy"),
    "Stepwise": _rate("stepwise_accuracy"),
}


def report(results: Results, errors: int = 0, beside: Sequence[Results] = ()) -> Group:
    """`beside` holds the results of other policies, which the summary mentions."""
    tables = (table_of(title, results.figures, _CONFIG | columns) for title, columns in _tables(results))
    caveats = (Text(caveat, "yellow") for caveat in results.protocol.caveats)
    heading = Text(), Text(_title(results), "bold"), _sample(results)
    return Group(
        *_summary(results, beside), *heading, *caveats, *tables, *_footnotes(results), *failed_steps(results, errors)
    )


def comparison(several: Sequence[Results], errors: int = 0) -> Group:
    """One table, with the rows of each configuration together."""
    rows = [row for same in zip(*(results.as_json() for results in several), strict=True) for row in same]
    columns = _CONFIG | {"Policy": lambda row: row["protocol"]["policy"]} | _ACCURACY
    tests = dict.fromkeys(results.protocol.test for results in several)
    titles = (Text(_title(results) + f"; {results.protocol.test}" * (len(tests) > 1), "bold") for results in several)
    caveats = dict.fromkeys(caveat for results in several for caveat in results.protocol.caveats)
    return Group(
        *(*titles, _sample(several[0]), *(Text(caveat, "yellow") for caveat in caveats)),
        table_of(f"Greedy, {' or '.join(tests)}", rows, columns),
        *_keys(several),
        *(step for results in several for step in failed_steps(results, errors)),
    )


def _summary(results: Results, beside: Sequence[Results]) -> Iterator[Text]:
    protocol, cells = results.protocol, results.cells
    ours, *others = (_span([row["full_proof_accuracy"] for row in some.figures]) for some in (results, *beside))
    theirs = [float(cell.published["full_proof_accuracy"]) for cell in cells if cell.published]
    whole = "Answers" if protocol.score_on == "answers" else "Whole proofs"
    yield Text(f"{whole} right: {ours}" + (f", where the paper has {_span(theirs)}." if theirs else "."))
    for other, span in zip(beside, others, strict=True):
        yield Text(f"{printable(other.protocol.policy)} gets {span}, but see the note on it in the last table.")
    if not (steps := with_confidence([step for cell in cells for step in cell.record.steps])):
        yield Text("The policy gave no probabilities, so there is no calibration.")
        return
    pooled = calibration(steps, protocol.threshold)
    right = f", and {percentage(pooled['precision'])}% of those are right" * bool(pooled["sure_rate"])
    yield Text(f"It is sure of {percentage(pooled['sure_rate'])}% of its {protocol.score_on}{right}.")
    wrong, name = max((sum(not step.right for step in cell.record.steps), cell.name) for cell in cells)
    if not any(step.right for step in steps):
        yield Text(f"None of its {protocol.score_on} is right, so its calibration says little.")
    elif wrong >= ENOUGH_ERRORS:
        yield Text(f"Calibration says most in {printable(name)}, where {wrong:,} {protocol.score_on} are wrong.")
    else:
        harder = "--goal factored --config hard" if protocol.goal == Goal.FACTORED else "--ood coeff"
        advice = f"{harder} has many" if protocol.arithmetic else "try more or harder problems"
        yield Text(f"Too few errors to test calibration; {advice}.")


def _span(rates: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{round(rate, 2):g}" for rate in (min(rates), max(rates)))) + "%"


def _title(results: Results) -> str:
    protocol = results.protocol
    arithmetic = {"own": ", own arithmetic", "calculator": ", with a calculator"}.get(protocol.arithmetic or "", "")
    return f"{printable(protocol.policy)}: {protocol.outputs}{arithmetic}"


def _sample(results: Results) -> Text:
    protocol, cell = results.protocol, results.cells[0]
    if cell.is_listed:
        return Text(f"{cell.record.proofs:,} problems of your own. Rates in percent.")
    variables = f" {cell.variables} variable{'s' * (cell.variables > 1)}," if cell.variables else ""
    count = f"{cell.record.proofs:,} {protocol.split} proofs a cell"
    return Text(f"{count},{variables} seed {protocol.seed}. Rates in percent.")


def _tables(results: Results) -> Iterator[tuple[str, Columns]]:
    protocol = results.protocol
    beam, sure, takes_steps = (
        f"Beam-{protocol.beam}",
        f"sure above {protocol.threshold:g}",
        protocol.score_on == "steps",
    )
    accuracy = _ACCURACY | {"Paper ": _published("stepwise_accuracy")}
    if not takes_steps:
        accuracy = {"Right": accuracy["Full proof"], "95% interval": accuracy["95% interval"]}
    yield f"Greedy, {protocol.test}", accuracy
    rollouts = {"Rollouts": _rate("accuracy", "rollouts")} if takes_steps else {}
    yield "Beam search, no verifier", {"Top-1": _rate("top1_accuracy"), beam: _rate("beam_accuracy"), **rollouts}
    if any(row["sure_rate"] is not None for row in results.figures):
        yield (
            f"Calibration of {protocol.score_on}, {sure}",
            _calibration(None) | {"Paper sure": _published("sure_rate")},
        )
        if takes_steps:
            yield f"Calibration of free-running rollouts, {sure}", _calibration("rollouts")
    by_rule = {rule: _errors(rule) for rule in results.referee.rules}
    yield "Greedy errors: first of a proof / all", by_rule | {"Malformed": _rate("malformed_rate")}
    if takes_steps:
        yield f"Verifier-guided search, {beam.lower()}, no fallback", {"Proved": _rate("search_accuracy")}


def _calibration(part: str | None) -> Columns:
    names = {"Sure": "sure_rate", "Prec.": "precision", "Recall": "recall", "F1": "f1", "ECE": "ece", "AUROC": "auroc"}
    return {name: _rate(key, part) for name, key in (names | {"T": "suggested_threshold"}).items()}


def _errors(rule: str) -> Callable[[Row], str]:
    return lambda row: f"{row['first_errors'][rule]} / {row['total_errors'][rule]}"


def _keys(several: Sequence[Results]) -> Iterator[Text]:
    yield Text()
    cells = [cell for results in several for cell in results.cells]
    if sources := dict.fromkeys(str(cell.published["source"]) for cell in cells if cell.published):
        yield Text(f"Paper: Agarwal, Aditya and Goyal (2021), {'; '.join(sources)}.", "dim")
    if several[0].protocol.score_on == "steps":
        yield Text("Dist.: in or out of the checkpoint's training distribution; ? if not known.", "dim")


def _footnotes(results: Results) -> Iterator[Text]:
    yield from _keys([results])
    if any(row["sure_rate"] is not None for row in results.figures):
        meaning = f"T: the lowest threshold with precision {WANTED_PRECISION} on the validation split."
        yield Text(
            f"{meaning} It takes {LEAST_SURE:,} sure outputs there to tell, so raise --proofs to get one.", "dim"
        )
    protocol = results.protocol
    if protocol.arithmetic and not protocol.layout and protocol.goal == Goal.EXPANDED:
        yield Text("Search: the kernel checks each call; one that fails is tried in smaller windows.", "dim")
