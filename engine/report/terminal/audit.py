"""An audit's summary for the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding

from overround.analysis import Figures
from overround.report.terminal.text import plain, text_table, title_lines
from overround.report.words import column_name
from overround.sports import SPORTS, Sport

_MEANINGS = {
    "look-ahead": "It changed when only what was unknown at {cutoff} was altered.",
    "unrepeatable": "It changed with nothing altered, so it cannot be audited. Use the seed given.",
    "too good": "That is too much to believe. Check when its data was really known.",
    "mistimed": "A price that did not stand at its time can fake a profit.",
}
_LIMITS = (
    "An audit cannot catch a small leak that is already in a column, a forecast file or a file "
    "that a plug-in reads for itself; a leak on dates other than the cut-offs; or settings that "
    "were chosen by looking at these results."
)


def audit_view(summary: Figures) -> Group:
    return Group(*_parts(summary))


def _parts(summary: Figures) -> Iterator[RenderableType]:
    cutoffs, findings = summary["cutoffs"], summary["findings"]
    sport = SPORTS[summary["sport"]]
    yield from title_lines(f"Audit of {summary['name']}", summary["simulated"], sport)
    span = f"{len(cutoffs)} cut-offs from {cutoffs[0]} to " if len(cutoffs) > 1 else ""
    yield plain(f"Reran with the future altered at {span}{cutoffs[-1]}")
    yield ""
    if rows := [_row(name, each, sport) for name, each in summary["models"].items() if each]:
        yield text_table("Model", ("Strongest column", "Matches", "Gain", "p-value"), rows)
        yield plain("Gain is the log loss that a feature or forecast would save the market.", "dim")
        yield ""
    for each in findings:
        title = "{fault}: a {what} of {where} ({plugin})".format(**each)
        yield plain(title[0].upper() + title[1:], "bold red")
        detail = f"first at {each['match']}: {each['detail']}" if each["match"] else each["detail"]
        meaning = _MEANINGS[each["fault"]].format(**each)
        for line in (f"{detail[0].upper()}{detail[1:].removesuffix('.')}.", meaning):
            yield Padding(plain(line), (0, 0, 0, 2), expand=False)
        yield ""
    if findings:
        yield plain("Failed: do not trust this scenario's results.", "bold red")
    else:
        yield plain("Passed: every feature, forecast and stake was identical.", "bold green")
    yield plain(_LIMITS, "dim")


def _row(name: str, suspect: Figures, sport: Sport) -> tuple[str, ...]:
    figures = f"{suspect['matches']:,}", f"{suspect['gain']:.4f}", f"{suspect['p_value']:.2g}"
    return name, column_name(suspect["column"], sport)[:40], *figures
