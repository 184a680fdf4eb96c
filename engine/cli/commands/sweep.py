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
    """Try the [sweep] grid, and say whether its winner is luck."""
    from overround.cli.console import Progress, show
    from overround.runs.sweep.run import sweep

    folder = opt.destination(out, f"{scenario.stem}-sweep")
    result = sweep(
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
