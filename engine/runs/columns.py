"""What a scenario's angles can name, and when each column is known."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from overround.environment import Observer, make_environment
from overround.forecast.folds import period_rows
from overround.replay.facts import Facts
from overround.runs.plan import make_plan
from overround.scenario.scenario import ScenarioLike, load
from overround.timeline.timeline import Timeline


def list_columns(
    scenario: ScenarioLike,
    data: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    observer: Observer | None = None,
) -> list[dict[str, Any]]:
    """Groups of columns, each with its source and when it is known. Unusable ones come last."""
    plan = make_plan(*load(scenario, overrides))
    environment = make_environment(data, observer=observer)
    timeline = Timeline(plan.read_data(environment), plan.scenario.betting)
    rows = period_rows(timeline, plan.scenario.walk_forward)
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, origin in Facts(timeline, rows).everything().items():
        groups[origin.source, origin.known].append(name)
    for key, strategy in plan.strategies.items():
        if strategy.features:
            for name, origin in Facts(timeline, rows, strategy.features).everything().items():
                if any(origin.feature is each for each in strategy.features):
                    groups[f"{origin.source}, in {key}", origin.known].append(name)
    late = ["after the match"] if timeline.at_kickoff else ["after the match", "at kick-off"]
    found = [
        {"source": source, "known": known, "usable": known not in late, "columns": names}
        for (source, known), names in groups.items()
    ]
    return sorted(found, key=lambda group: not group["usable"])
