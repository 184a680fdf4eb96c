"""The JSON of two publishers, as plain tables: The Odds API's replies and openfootball's files."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from overround.data.reading.headers import frame_advice
from overround.errors import InputError

_QUOTE = (
    *("commence_time", "home", "away", "bookmaker", "market"),
    *("selection", "point", "price", "size", "known_at"),
)
_SEASON = re.compile(r"\s+\d{4}(/\d\d)?$")


def read_json(text: str, name: str) -> pl.DataFrame:
    """A price or a match a row, as text."""
    try:
        content = json.loads(text, parse_float=str, parse_int=str)
        if isinstance(content, dict) and content.keys() & {"matches", "rounds"}:
            rows = pl.DataFrame(list(_openfootball(content)), infer_schema_length=None)
            return rows.select(each.cast(pl.String) for each in rows if each.count())
        return pl.DataFrame(
            list(_odds_api(content)), dict.fromkeys(_QUOTE, pl.String), orient="row"
        )
    except json.JSONDecodeError as error:
        fault = f"{name}, line {error.lineno}, is not valid JSON ({error.msg})."
        reader = "read_ndjson" if error.msg == "Extra data" else None
    except UnicodeError:
        fault, reader = f"{name} has an escape such as \\ud800 that is no character.", None
    except (LookupError, TypeError, AttributeError, RecursionError, pl.exceptions.PolarsError):
        fault = f"{name} is neither a reply of The Odds API nor a file of openfootball's."
        reader = "read_json"
    raise InputError(f"{fault} {frame_advice(name, reader=reader) if reader else 'Save it again.'}")


def _odds_api(reply: Any) -> Iterator[tuple[str | None, ...]]:
    """A reply is a list of events, or one event, and a historical one has those under `data`."""
    events = reply.get("data", reply) if isinstance(reply, dict) else reply
    for event in [events] if isinstance(events, dict) else events:
        match = (event["commence_time"], event["home_team"], event["away_team"])
        for bookmaker in event["bookmakers"]:
            for market in bookmaker["markets"]:
                book = (*match, bookmaker["key"], market["key"])
                known_at = market.get("last_update") or bookmaker["last_update"]
                for each in market["outcomes"]:
                    price = (each.get("point"), each["price"], each.get("bet_limit"))
                    yield (*book, each["name"], *price, known_at)


def _openfootball(content: dict[str, Any]) -> Iterator[dict[str, str | None]]:
    """Older files group their matches by round, and give each team as a table."""
    league = _SEASON.sub("", content.get("name", "")) or None
    for stage in content.get("rounds") or [{"matches": content["matches"]}]:
        for match in stage["matches"]:
            teams = (match["team1"], match["team2"])
            home, away = (team["name"] if isinstance(team, dict) else team for team in teams)
            scores = match.get("score") or {}
            scores = scores if isinstance(scores, dict) else {"ft": scores}
            if match.get("score1") is not None:
                scores = {"ft": [match["score1"], match["score2"]]}
            # `ft` is the score after 90 minutes. Without it, a later one must not pass for it.
            score = "-".join(scores.get("ft") or ())
            if not score and scores.get("et"):
                score = f"{'-'.join(scores['et'])} aet"
            half_time = scores.get("ht") or (None, None)
            yield {
                "league": league,
                "date": match["date"],
                "home": home,
                "away": away,
                "score": score or None,
                "home_half_time_goals": half_time[0],
                "away_half_time_goals": half_time[1],
                "round": match.get("round") or stage.get("name"),
                **{key: match.get(key) for key in ("time", "status", "group", "ground")},
            }
