from overround.cli import options as opt


def command(
    scenario: opt.ScenarioPath,
    data: opt.Data = None,
    out: opt.Out = None,
    settings: opt.Set = None,
    jobs: opt.Jobs = None,
    cluster: opt.Cluster = None,
    no_cache: opt.NoCache = False,
    csv: opt.Csv = False,
    json: opt.Json = False,
) -> None:
    """Replay a scenario, print its tables and write a run folder."""
    from overround.runs.head_start import head_start

    folder = opt.destination(out, scenario.stem)
    with head_start(jobs):
        from overround.cli.console import Progress, show
        from overround.runs.backtest import run

        result = run(
            scenario,
            data=data,
            out=folder,
            overrides=opt.overrides(settings),
            jobs=jobs,
            cache=not no_cache,
            csv=csv,
            cluster=cluster,
            observer=Progress(),
        )
    show(result.summary, result, json, folder)
