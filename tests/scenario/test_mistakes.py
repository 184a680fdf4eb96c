import pytest

from overround import InputError
from overround.scenario.keys import parse_override
from support import HEADER, match_file, run, small

SCENARIO = small(
    models={"goals": {"kind": "poisson"}}, strategies={"v": {"kind": "value", "model": "goals"}}
)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("beting.bankroll", 1, "unknown key 'beting'. Did you mean 'betting'"),
        ("betting.bankrol", 1, "betting: unknown key 'bankrol'. Did you mean 'bankroll'"),
        ("betting.bankroll", -1, "betting.bankroll: should be greater than 0"),
        ("betting.bookmaker", "sof", "unknown bookmaker 'sof'. Did you mean 'soft'"),
        ("betting.bookmaker", [], "betting.bookmaker is missing.*sharp"),
        ("betting.decide", "kickoff", "older than its information"),
        ("betting.decide", "2h", "older than its information"),
        ("betting.margin", "shinn", "betting.margin: .*'shin'"),
        ("data.source", "footballdata", "Did you mean 'football-data'"),
        ("data", {"source": "football-data", "leagues": ["E9"]}, "unknown league 'E9'.*E0"),
        ("data", {"source": "football-data", "leagues": ["E0"]}, r"no data for E0.*E0\.csv.*demo"),
        ("data", {"source": "football-data", "leagues": "EPL"}, r"E3, EC \(England\); SC0"),
        ("strategies.v.stake", "kelly", 'a table, like { kind = "kelly" }'),
        ("strategies.v.stake", 10, "a table, like { amount = 10 }"),
        ("strategies.v", "odds > 2", 'a table, like { where = "odds > 2" }'),
        ("strategies.p", {"kind": "portfolio", "strategies": ["v"]}, "a table, like { v = 1 }"),
        ("strategies.v", lambda offer: True, "a lambda cannot .* `def`"),
        ("data", "mine.csv", 'a table, like { source = "file", path = "mine.csv" }'),
        ("data", "simulated", 'a table, like { source = "simulated" }'),
        ("betting.markets", "ah", r"\Abetting.markets: .*\Z"),
        ("models.goal.decay", 0, "unknown model 'goal'. Did you mean 'goals'"),
        ("data.seasons", "2020/22", "'2020/22' is not a season"),
        ("data.countries", 10**6, "the limit is"),
        ("models.goals.kind", "dixon_coles", "Did you mean 'dixon-coles'"),
        ("models.goals.kind", "nowhere.py:Mine", "cannot read .*nowhere.py"),
        ("models.goals.decai", 0, "models.goals: unknown key 'decai'. Did you mean 'decay'"),
        ("strategies.v.kind", "valeu", "Did you mean 'value'"),
        ("strategies.v.model", "goal", "unknown model 'goal'. Did you mean 'goals'"),
        ("strategies.v.model", [], "strategies.v.model is missing"),
        ("strategies.v.min_egde", 0, "Did you mean 'min_edge'"),
        ("strategies.v.stake", {"kind": "flat", "amount": 0}, "stake.amount: should be greater"),
        ("walk_forward.start", "2020-13-01", "'2020-13-01' is not a date"),
        ("walk_forward.start", "2030-01-01", "no matches from 2030-01-01.*runs from 2018-"),
        ("walk_forward.end", "2019-01-01", "before start"),
        ("walk_forward.window", "3 years", 'walk_forward.window: .*"3y"'),
        ("walk_forward", {}, "walk_forward.start must"),
    ],
)
def test_a_mistake_is_named_with_what_would_work(key, value, message):
    with pytest.raises(InputError, match=message):
        run(SCENARIO, overrides={key: value})


def test_prices_that_the_data_lacks(tmp_path):
    header = HEADER.replace("B365", "B365C")
    table = match_file(tmp_path, "E0,09/03/2024,,A,B,1,0,2,3.5,4", header=header)
    with pytest.raises(InputError, match=r"no early prices.*closing prices from bet365"):
        run({"data": table, "strategies": {"s": {"kind": "favourite"}}})


def test_a_closing_price_cannot_be_bet_early():
    with pytest.raises(InputError, match="not yet known"):
        run(SCENARIO, overrides={"betting.prices": "closing", "betting.decide": "early"})


def test_a_list_whose_quotes_the_shell_took():
    assert parse_override("data.leagues=[E0, E1,2]") == ("data.leagues", ["E0", "E1", 2])


def test_a_data_folder_that_is_one_level_too_deep(tmp_path):
    (tmp_path / "football-data/mmz4281").mkdir(parents=True)
    table = {"source": "football-data", "leagues": "E0"}
    with pytest.raises(InputError, match="holds football-data/") as error:
        run(SCENARIO | {"data": table}, data=tmp_path / "football-data")
    assert str(error.value).endswith(f"is it {tmp_path}?")
