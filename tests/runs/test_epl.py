from support import run


def test_every_model_forecasts_every_match_better_than_penaltyblog(data):
    summary = run("epl", data=data).summary
    assert (len(summary["models"]), len(summary["strategies"])) == (4, 8)
    for model in summary["models"].values():
        assert model["forecasts"] == 3800
        assert model["market_rps"] < model["rps"] < 0.2003
