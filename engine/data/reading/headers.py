"""Our name for each column, by the headers that Football-Data.co.uk and others give it."""

from collections.abc import Collection, Mapping, Sequence

from overround.data.reading.cells import column_name, header_key
from overround.errors import InputError, listing, unknown
from overround.sports import Sport

# Case, spaces and punctuation do not count. Where a file has two spellings, the first does.
LABELS = {
    "league": "div league division competition league_name",
    "country": "country",
    "season": "season",
    "date": "date match_date date_gmt date_utc utc_date datetime commence_time start_time "
    "kickoff kickoff_time game_date event_date timestamp",
    "time": "time kickoff_time kickoff ko time_gmt time_utc start_time",
    "home": "home_team home ht home_team_name home_name team1 team_home host player1",
    "away": "away_team away at away_team_name away_name team2 team_away guest visitor player2",
    "score": "score ft final_score full_time",
    "status": "status",
    "known_at": "known_at quoted_at odds_time snapshot_time",
}
QUOTE_LABELS = {
    "known_at": LABELS["known_at"]
    + " fetched_at last_update updated_at timestamp recorded_at captured_at collected_at "
    "last_updated observed_at polled_at retrieved_at scraped_at seen_at snapshot_at created_at",
    "bookmaker": "bookmaker bookie book sportsbook bookmaker_key",
    "market": "market market_key market_type",
    "selection": "selection outcome outcome_name runner runner_name selection_name label name",
    "handicap": "line point handicap total",
    "side": "side back_lay",
    "price": "price odds decimal_odds outcome_price american american_odds",
    "size": "size available liquidity max_stake bet_limit limit",
    "period": "period period_name period_number market_period",
    "in_play": "in_play is_live live suspended is_suspended",
}
_BOTH_TEAMS = ("teams", "match_name", "event_name", "match", "fixture", "event", "game", "matchup")
_POLARS = {"csv": "read_csv", "txt": "read_csv", "parquet": "read_parquet"}
IN_NO_ORDER = (
    "List the sides as `home` and `away` in an order that tells nothing, such as by name, with "
    'their scores and prices. source = "tennis-data" does that for Tennis-Data.co.uk\'s files.'
)
_TEAM = {"team": "team club team_name squad"}
# What a log of bets may also call its columns.
_ALSO = {
    "selection": "pick tip",
    "odds": "price decimal_odds odds_taken",
    "stake": "amount wager",
    "market": "market_name market_type bet_type",
    "side": "back_lay",
    "bookmaker": "bookie sportsbook",
}

# Some feeds count extra time in these. They are the 90-minute score only beside other goals.
_FULL_TIME = "full_time score_full_time full_time_score full_time_goals goals_full_time"
# For each statistic, what follows Football-Data.co.uk's H or A, and the words after "home".
_PAIRS = {
    "goals": ("g", f"goals score team_goal_count team_goals team_goal team_score {_FULL_TIME}"),
    "goals_90": (
        "g90",
        "goals_90 score_90 90 regular_time score_regular_time normal_time score_normal_time "
        f"regulation {_FULL_TIME}",
    ),
    "half_time_goals": ("", "half_time_goals team_goal_count_half_time"),
    "shots": ("s", "shots team_shots"),
    "shots_on_target": ("st", "shots_on_target team_shots_on_target"),
    "corners": ("c", "corners team_corner_count"),
    "fouls": ("f", "fouls team_fouls"),
    "yellows": ("y", "yellows yellow_cards team_yellow_cards"),
    "reds": ("r", "reds red_cards team_red_cards"),
    "xg": ("xg", "xg expected_goals team_xg"),
    "non_penalty_xg": ("npxg", "non_penalty_xg npxg"),
}
_OTHERS = {
    "home_goals": "fthg score1",
    "away_goals": "ftag score2",
    "home_fouls": "hf hfkc",  # free kicks conceded, which Football-Data.co.uk gives in their place
    "away_fouls": "af afkc",
    "home_half_time_goals": "hthg",
    "away_half_time_goals": "htag",
    "home_xg": "team_a_xg xg1",
    "away_xg": "team_b_xg xg2",
}
NUMBERS = {
    f"{side}_{name}": " ".join(
        [
            _OTHERS.get(f"{side}_{name}", ""),
            side[0] + code if code else "",
            *(f"{side}_{word} {word}_{side}" for word in words.split()),
        ]
    )
    for name, (code, words) in _PAIRS.items()
    for side in ("home", "away")
}


def _keys(table: Mapping[str, str]) -> dict[str, list[str]]:
    return {name: [header_key(word) for word in words.split()] for name, words in table.items()}


_MATCH_KEYS = _keys(LABELS | NUMBERS | _TEAM)
# In a table of quotes a `timestamp` is the quote's, so known_at chooses before the date does.
_QUOTE_KEYS = _keys(QUOTE_LABELS) | _keys({n: w for n, w in LABELS.items() if n != "known_at"})
LABEL_KEYS = frozenset(key for keys in _keys(LABELS | _TEAM).values() for key in keys)


def name_columns(
    headers: Sequence[str], columns: Mapping[str, str], file: str, literal: Collection[str] = ()
) -> dict[str, str]:
    """The header for each of our names: as `columns` say, as it is commonly spelled, or as it is.

    The `literal` names choose their headers before any other.
    """
    free = {header_key(header): header for header in reversed(headers)}
    names = {}
    for name, header in columns.items():
        if header not in headers and header_key(header) not in free:
            raise InputError(f"columns.{name}: in {file}, {unknown('header', header, headers)}")
        names[column_name(name)] = header if header in headers else free[header_key(header)]
    for name in literal:
        own = [
            free[key]
            for key in map(header_key, [name, *_ALSO.get(name, "").split()])
            if key in free
        ]
        if name not in names and (left := [each for each in own if each not in names.values()]):
            names[name] = left[0]
    taken = set(names.values())
    free = {key: header for key, header in free.items() if header not in taken}
    is_long = all(n in names or free.keys() & _QUOTE_KEYS[n] for n in ("selection", "price"))
    for table in (_QUOTE_KEYS, _MATCH_KEYS) if is_long else (_MATCH_KEYS,):
        for name, keys in table.items():
            if name not in names and (found := [key for key in keys if key in free]):
                names[name] = free.pop(found[0])
    for header in reversed(free.values()):
        names.setdefault(column_name(header), header)
    return names


def both_teams(names: Collection[str]) -> str | None:
    """The column that holds both teams, as in "A v B", if neither has a column of its own."""
    if "home" in names or "away" in names:
        return None
    return next((name for name in _BOTH_TEAMS if name in names), None)


def in_sports_words(
    names: dict[str, str], sport: Sport, columns: Collection[str]
) -> dict[str, str]:
    """Rename the columns that a sport has its own words for, such as `home_points` or `round`.

    Beside points, as in Australian football, goals are only a part of the score, unless `columns`
    say that they are all of it.
    """
    if sport.knockout:
        names = {"tournament_round" if n == "round" else n: header for n, header in names.items()}
    if sport.on_goals:
        return names
    renamed: dict[str, str] = {}
    units = ("sets",) if sport.unit == "sets" else ("score", "points", "pts", "runs")
    named = set(map(column_name, columns))
    for side, number in (("home", 1), ("away", 2)):
        goals = f"{side}_goals"
        forms = [f"{side}_{{}}", f"{{}}_{side}", f"{{}}{number}", f"{{}}_{number}"]
        if side == "away":
            forms += ["visitor_{}"]
        found = [form.format(unit) for unit in units for form in forms]
        found = [name for name in found if name in names and name not in named]
        if found and goals not in named and "goal" in header_key(names.get(goals, "goal")):
            renamed |= {found[0]: goals, goals: f"{goals}_scored"}
    return {renamed.get(name, name): header for name, header in names.items()}


def require(
    needed: Sequence[str],
    names: Collection[str],
    headers: Sequence[str],
    file: str,
    settable: bool,
    wished: Sequence[str] = (),
) -> None:
    """Refuse a file that lacks a `needed` column. The advice names any missing `wished` too."""
    missing = [name for name in needed if name not in names]
    if not missing:
        return
    if not any(header_key(header) in LABEL_KEYS for header in headers) and any(
        header[0].isdigit() and len(header) > 1 for header in headers
    ):
        raise InputError(
            f"{file} has no header, only rows such as {listing(headers, 6)}. Add a first line "
            f"that names its columns, among them {listing(needed)}."
        )
    if "home" in missing and any(header_key(header).startswith("loser") for header in headers):
        raise InputError(
            f"{file} lists each match by its winner and loser, so every column gives the result "
            f"away. {IN_NO_ORDER}"
        )
    example = ", ".join(
        f'{name} = "..."' for name in dict.fromkeys([*missing, *wished]) if name not in names
    )
    advice = f" Add it, or name its header with columns = {{ {example} }}." if settable else ""
    if settable and (reader := _POLARS.get(file.lower().removesuffix(".gz").rpartition(".")[2])):
        advice += f" Is it laid out in another way? {frame_advice(file, reader)}"
    raise InputError(
        f"{file} has no {' or '.join(missing)} column. "
        f"Its headers are {listing(headers, 40)}.{advice}"
    )


def frame_advice(file: str, reader: str) -> str:
    """How to load a layout that is not read by name."""
    return (
        "Shape it with polars, and give the table in place of the file:\n"
        f"  table = pl.{reader}({file!r})\n"
        '  table = table.select(date="...", home="...", away="...", score="...")  # and prices\n'
        '  overround.run({"data": {"source": "file", "table": table}, ...})'
    )
