"""A practice sheet: exercises in sections, an answer key, and worked solutions if they are asked for."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from polyagent.verifier.certificates.claim import Line
from polyagent.verifier.certificates.headings import heading
from polyagent.verifier.certificates.latex import broken, latex_block, markdown_block
from polyagent.verifier.decimals import Write
from polyagent.verifier.expression import Expression
from polyagent.verifier.kernel import Theorem
from polyagent.verifier.methods import explain
from polyagent.verifier.phrases import phrase_of


class Section(NamedTuple):
    title: str
    task: str
    exercises: list[Theorem]  # from each problem to its answer
    write: Write


class Layout(NamedTuple):
    """The markup of a sheet in one format. Each text is a template for `%`, since LaTeX is full of braces."""

    opening: str
    part: str
    section: str
    items: str  # with their heading, so that no page ends between the two
    item: str
    block: Callable[[list[Line], Write], list[str]]
    closing: str


LAYOUTS = {
    "markdown": Layout(
        opening="# Practice sheet\n\nName: " + "\\_" * 30 + "\n",
        part="# %s\n",
        section="## %s\n\n%s\n\n",
        items="%s%s\n",
        item="%d. $%s$",
        block=markdown_block,
        closing="",
    ),
    "latex": Layout(
        opening="\\documentclass[fleqn]{article}\n\\usepackage[margin=2cm]{geometry}\n\\usepackage{amsmath,multicol}\n"
        "\\setlength{\\parindent}{0pt}\n\\begin{document}\n"
        "\\section*{Practice sheet \\hfill {\\normalsize\\mdseries Name: \\rule{6cm}{0.4pt}}}\n",
        part="\\newpage\n\\section*{%s}\n",
        section="\\subsection*{%s \\quad {\\normalsize\\mdseries %s}}",
        items="\\begin{multicols}{2}[%s]\n\\begin{enumerate}\n%s\n\\end{enumerate}\n\\end{multicols}\n",
        item="  \\item[%d.] $%s$",
        block=latex_block,
        closing="\\end{document}",
    ),
}


def sheet(sections: list[Section], format: str, with_solutions: bool) -> Iterator[str]:
    layout = LAYOUTS[format]
    in_order = [(section, theorem) for section in sections for theorem in section.exercises]
    exercises = [(number, section, theorem) for number, (section, theorem) in enumerate(in_order, 1)]

    def item(number: int, section: Section, expression: Expression) -> str:
        return layout.item % (number, "".join(broken(expression, section.write)))

    yield layout.opening
    for section in sections:
        questions = [item(number, own, theorem.left) for number, own, theorem in exercises if own is section]
        yield layout.items % (layout.section % (section.title, section.task), "\n".join(questions))
    yield layout.part % "Answers"
    yield layout.items % ("", "\n".join(item(number, section, theorem.right) for number, section, theorem in exercises))
    if with_solutions:
        yield layout.part % "Worked solutions"
        for number, section, theorem in exercises:
            yield from (heading(format, f"{number}."), *layout.block(_working(theorem), section.write))
    yield layout.closing


def _working(theorem: Theorem) -> list[Line]:
    """The lines of a worked solution. A class gets only the plain phrases, without the names of the rules."""
    lines = [Line("", theorem.left)]
    for step, state in zip(theorem.steps or (), theorem.states(), strict=True):
        between = found.lines if (found := explain(step)) else ()
        lines += [*(Line(*line) for line in between), Line(phrase_of(step), state)]
    return lines
