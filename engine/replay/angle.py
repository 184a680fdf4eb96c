"""A strategy's angle: its `where`, checked against the data, and the facts that it needs."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from overround.angles.columns import SCHEDULE
from overround.angles.where import Where
from overround.arrays import Ints
from overround.errors import InputError, listing, nearest, unknown
from overround.replay.facts import LABELS, OFFER_COLUMNS, Facts
from overround.replay.offer_table import OfferTable, facts_of
from overround.timeline.timeline import Timeline

if TYPE_CHECKING:
    from overround.replay.strategy import Strategy

_SCHEDULED = {
    **{name: [name] for name in ("league", "country", "season")},
    **{name: ["home", "away"] for name in ("home", "away", "team", "opponent")},
}


def read_where(text: str | None, parameters: Mapping[str, Any], key: str) -> Where | None:
    """All the checks that need no data. `key` is the strategy's place in the scenario."""
    if text is None:
        if parameters:
            raise InputError(f"{key}.parameters: they are for a `where`, and it has none.")
        return None
    for name in parameters:
        if name in (*OFFER_COLUMNS, *SCHEDULE, "round", "team", "opponent"):
            raise InputError(f"{key}.parameters: {name} is the name of a column. Rename it.")
    try:
        where = Where.read(text, parameters)
    except InputError as error:
        raise InputError(f"{key}.where: {error}") from None
    for each in where.comparisons:
        named = [token.value for token in each.tokens if token.kind == "name"]
        if len(named) > 1 and set(named) == {named[0]} <= parameters.keys():
            raise InputError(f"{key}.parameters: {each.text!r} names only a parameter. Rename it.")
        if named[:1] == ["selection"] and (bare := {"home", "away"}.intersection(named)):
            raise InputError(f"{key}.where: text goes in single quotes: selection = {min(bare)!r}.")
        for column, value in each.texts(parameters):
            if column in LABELS and value not in LABELS[column]:
                raise InputError(f"{key}.where: {unknown(column, value, LABELS[column])}")
    return where


def with_facts(
    table: OfferTable, timeline: Timeline, rows: Ints, strategy: "Strategy"
) -> OfferTable:
    """The table, with every column that the strategy names. `rows` are the test period's."""
    if not strategy.columns:
        return table
    return Facts.of(timeline, rows, strategy.features).attach(table, strategy.columns)


def angle_notes(
    name: str, strategy: "Strategy", table: OfferTable, timeline: Timeline
) -> Iterator[str]:
    """What may have made its `where` take other offers than were meant."""
    if (where := strategy.where) is None:
        return
    if unused := [each for each in where.parameters if each not in where.names]:
        yield f"The `where` of {name} does not use its parameter {listing(unused)}."
    texts = (pair for each in where.comparisons for pair in each.texts(where.parameters))
    for column, value in texts:
        names = set(table.bookmakers if column == "bookmaker" else ())
        names.update(*(timeline.matches[each].unique() for each in _SCHEDULED.get(column, ())))
        if names and value not in names:
            hint = f" Did you mean {likely!r}?" if (likely := nearest(value, names)) else ""
            yield f"The `where` of {name} names the {column} {value!r}, which no offer has.{hint}"
    unsure = where.holds(facts_of(table)).is_null()
    if unsure.any():
        gaps = table.facts.filter(unsure)
        lacking = [column for column in where.columns if gaps[column].has_nulls()]
        cause = f"they lack {listing(lacking, 2)}" if lacking else "its arithmetic gives no number"
        count = f"{unsure.sum():,} of {len(unsure):,} offers"
        yield f"The `where` of {name} skips {count} because {cause}."
