"""What `polyagent.evaluate` and `polyagent.compare` return: results that can also print and plot themselves."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polyagent.agent.evaluation.results import Results
from polyagent.display.console import as_html, for_stdout, recorded


class _Shown(ABC):
    @abstractmethod
    def _results(self) -> Sequence[Results]: ...

    @abstractmethod
    def __rich__(self) -> Any: ...

    def plot(self, path: str | Path) -> None:
        from polyagent.display.calibration_plot import plot_calibration

        plot_calibration(self._results(), Path(path))

    def write_records(self, path: str | Path) -> None:
        """One JSON line for each step."""
        rows = [row for results in self._results() for row in results.records]
        with Path(path).open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)

    def __repr__(self) -> str:
        return for_stdout(recorded(self.__rich__()).export_text())

    def _repr_html_(self) -> str:
        return as_html(self.__rich__())


class Report(Results, _Shown):
    def _results(self) -> Sequence[Results]:
        return [self]

    def __rich__(self) -> Any:
        from polyagent.display.report import report

        return report(self)


@dataclass(frozen=True, repr=False)
class Comparison(_Shown):
    reports: list[Report]

    def _results(self) -> Sequence[Results]:
        return self.reports

    def as_json(self, errors: int = 0) -> list[dict[str, Any]]:
        return [cell for report in self.reports for cell in report.as_json(errors)]

    def __rich__(self) -> Any:
        from polyagent.display.report import comparison

        return comparison(self.reports)
