"""How each match ended, by every column that says so.

Only a word that is known to mean "played out in 90 minutes" lets a score stand as it is.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import polars as pl

from overround.data.matches.faults import about_cell, add_fault
from overround.data.reading.cells import clean, read_numbers, respelled, unaccented
from overround.data.reading.layout import Ending

# Where columns differ, the later of these holds: "Match Finished" stands beside "AET".
ENDING = pl.Enum(["finished", "extra-time", "no-result", "awarded", "retired", "unknown"])

_SHOOT_OUT = r"pen(s|alty|alties)?( shoot ?outs?| kicks)?|pso|pks?|shoot ?outs?"
_WORDS: dict[Ending, str] = {
    "finished": r"ft|f|fin|final|finished|full ?time|complete|completed|ended|end|played|over|"
    r"closed|result|done|settled|post|regular( time)?|normal( time)?|ft 90|90 min(ute)?s?|"
    r"beendet|finalizado|terminado|encerrado|termine|finita|terminata|afgelopen",
    "extra-time": rf"((ft|final|finished|ended) )?((after|on) )?(a ?e ?t|e ?t|extra ?time|"
    rf"{_SHOOT_OUT})( {_SHOOT_OUT})?|a ?p|n ?v|[ni] ?e|d ?t ?s|d ?c ?r|t ?a ?b|prorroga|"
    r"((f|ft|final) )?(after )?(\d ?)?(a?ot|overtime|so) ?\d?",
    "no-result": r"incomplete|unfinished|unplayed|not (started|played|finished)|ns|tbd|tba|timed|"
    r"time to be defined|(re)?scheduled?|fixture|upcoming|pending|pre|delayed|deleted|void(ed)?|"
    r"postponed?|postp|post?pd?|pst|ppd?|p p|cancell?(ed)?|canc?|annulled|abandon(ed)?|aband?|abd|"
    r"abn|suspend(ed)?|susp|interrupted|int|paused|break( time)?|bt|live|in ?play|in ?progress|"
    r"started|playing|[12] ?h|(first|second|1st|2nd) half( kick off)?|ht|half ?time|\d+( \d+)? min",
    "awarded": r"awarded|award|awd|aw|walk ?over|w ?o|forfeit(ed)?|technical (loss|defeat)",
    "retired": r"retired|retirement|ret|rtd|ret d|def|default(ed)?|disqualified|dq",
}
# What a remark may say among other words. "Postponed" would be about an earlier date.
_PHRASES: dict[Ending, str] = {
    "awarded": r"^(was )?awarded\b|\b(walk ?over|forfeit)",
    "no-result": r"\babandoned\b",
    "extra-time": r"\b(a ?e ?t|(after|following|required|in|to) extra time|shoot ?out|"
    r"on (pens|penalties|penalty kicks))\b",
}
# And what it may say alone.
_REMARKS: dict[Ending, str] = {
    "extra-time": r"e ?t|extra ?time|pens|penalties|pso",
    "retired": _WORDS["retired"],
}
_YES, _NO = r"true|t|yes|y|x|1( 0)?", r"false|f|no|n|0( 0)?"

_STATUS = re.compile(
    r"((match|game|fixture|event|result)_?)?status(_?(short|long|type|name|text|description))*"
    r"|(match|game|fixture|event)_?state"
)
_MAYBE_STATUS = re.compile(r"(?!home|away)(.*_)?(status|state|duration|result_type|decided)(_.*)?")
_REMARK = re.compile(r"notes?|comments?|remarks?")
# What yes and no mean under each header.
_FLAGS: dict[str, tuple[Ending, Ending | None]] = {
    r"finished|completed?|played|ended|(?<=is_)result|(?<=is)result": ("finished", "no-result"),
    r"cancell?ed|abandoned": ("no-result", None),
    r"awarded|walkover|forfeit(ed)?": ("awarded", None),
    r"retired|retirement": ("retired", None),
    r"extra_?time|overtime|a?et|(penalty_)?shoot_?out|pso|(?<=to_)penalties": ("extra-time", None),
}
_FLAG = r"(?:(?:is|was|has|went_to|after|match|status|score)_?)*(?:{})"
_LATE_GOALS = re.compile(
    r"(?=.*(home|away))(?!.*(odds|price))"
    r"(.*_)?(extra_?time|a?et|shoot_?out|score_penalt(y|ies)|penalt(y|ies)_score)(_.*)?"
)
_SCORES = r"(ht:? ?)?\d+ ?[-–—:] ?\d+"

_UNKNOWN = (
    "That is not known to mean that the match was played out, or that it was not. Say which with "
    'statuses = { "the word" = "finished" }, or "no-result", "awarded", "retired" or "extra-time".'
)

Reader = Callable[[str], str | None]


def read_endings(
    rows: pl.DataFrame, extras: Sequence[str], statuses: Mapping[str, Ending]
) -> pl.DataFrame:
    """Adds the `ending`, and the `mark` that shows it. Both are null where no column speaks.

    An unknown word is a fault only beside a score: without one, there is nothing to settle.
    """
    own = {_key(word): ending for word, ending in statuses.items()}
    rows = rows.with_columns(ending=pl.lit(None, ENDING), mark=pl.lit(None, pl.String))
    for name in ("status", "score", *extras):
        found = _column_endings(rows, name, own) if rows[name].count() else None
        if found is None:
            continue
        ending = pl.lit(found.cast(ENDING))
        unknown = (ending == "unknown") & pl.col("home_goals").is_not_null()
        graver = (ending > pl.col("ending")).fill_null(ending.is_not_null())
        rows = add_fault(rows, unknown, about_cell(name, _UNKNOWN)).with_columns(
            ending=pl.when(graver).then(ending).otherwise("ending"),
            mark=pl.when(graver).then(about_cell(name, "")).otherwise("mark"),
        )
    return rows


def read_neutral(rows: pl.DataFrame, extras: Sequence[str]) -> pl.DataFrame:
    """Adds `neutral`, from a column of that name or from a venue."""
    found = [pl.lit(None, pl.Boolean)]
    for name in extras:
        text = clean(pl.col(name)).str.to_lowercase()
        if re.fullmatch(r"(is_?)?neutral(_?(column|venue|site|ground|field|location))?", name):
            found.append(text.str.contains(r"^(true|t|yes|y|x|1|1\.0|neutral)$"))
        elif name in ("venue", "location", "site", "ground"):
            found.append(text.str.contains(r"^(n|neutral( \w+)?)$"))
    return rows.with_columns(neutral=pl.any_horizontal(found))


def _column_endings(rows: pl.DataFrame, name: str, own: Mapping[str, Ending]) -> pl.Series | None:
    """The ending that each cell shows, or None if the column is about something else."""
    word = partial(_word, own=own)
    if name == "score":
        return _each(rows[name], partial(_beside_score, own=own))
    if _STATUS.fullmatch(name):
        return _each(rows[name], word)
    for header, (yes, no) in _FLAGS.items():
        if re.fullmatch(_FLAG.format(header), name):
            return _each(rows[name], partial(_flag, yes=yes, no=no, own=own))
    if _LATE_GOALS.fullmatch(name):
        scored = pl.Series(read_numbers(rows, [name])[0][0], nan_to_null=True) > 0
        return scored.replace_strict({True: "extra-time"}, default=None)
    if _MAYBE_STATUS.fullmatch(name):  # a state may be Texas, and a duration 94 minutes
        found = _each(rows[name], word)
        return found if 2 * (found == "unknown").sum() < found.count() else None
    if _REMARK.fullmatch(name):
        return _each(rows[name], partial(_remark, own=own))
    return None


def _each(column: pl.Series, read: Reader) -> pl.Series:
    texts = respelled(column, clean)
    endings = {text: read(text) for text in texts.drop_nulls().unique()}
    return texts.replace_strict(endings, default=None, return_dtype=pl.String).cast(pl.String)


def _key(text: str) -> str:
    """Its words, without case, accents or those that say nothing. 45' is 45 min."""
    words = re.findall(r"[^\W_]+|\*", re.sub(r"(?<=\d)['’]", " min", unaccented(text)))
    return " ".join(word for word in words if word not in ("status", "match", "game"))


def _word(text: str, own: Mapping[str, Ending]) -> str | None:
    key = _key(text)
    known = (ending for ending, words in _WORDS.items() if re.fullmatch(words, key))
    return (own.get(key) or next(known, _phrase(key) or "unknown")) if key else None


def _phrase(key: str) -> Ending | None:
    return next((ending for ending, words in _PHRASES.items() if re.search(words, key)), None)


def _remark(text: str, own: Mapping[str, Ending]) -> str | None:
    key = _key(text)
    whole = (ending for ending, words in _REMARKS.items() if re.fullmatch(words, key))
    return own.get(key) or next(whole, _phrase(key))


def _flag(text: str, yes: Ending, no: Ending | None, own: Mapping[str, Ending]) -> str | None:
    """The ending that a yes or a no stands for. A score, as under `extra_time`, is a yes."""
    key = _key(text)
    if key in own:
        return own[key]
    if re.fullmatch(_NO, key):
        return no
    if re.fullmatch(_YES, key) or re.fullmatch(_SCORES, text):
        return yes
    return _word(text, own)


def _beside_score(text: str, own: Mapping[str, Ending]) -> str | None:
    """The ending that a score's cell shows. Up to two more scores in it are those of the halves."""
    text = text.lower()
    rest, scores = re.subn(_SCORES, " ", text)
    if not scores:
        return None
    ending = _word(re.sub(r"\(\d+\)", " ", rest), own)
    shoot_out = re.search(r"\(\d+\)", rest) or _key(rest) == "p"
    return "extra-time" if shoot_out or (scores > 3 and not ending) else ending
