from overround.cli import options as opt


def command(
    scenario: opt.ScenarioPath,
    data: opt.Data = None,
    out: opt.Out = None,
    settings: opt.Set = None,
    json: opt.Json = False,
) -> None:
    """Chart a scenario's results, statistics and prices in report.html."""
    from overround.cli.console import Progress, show
    from overround.report.terminal import summary_view
    from overround.runs.explore import explore

    folder = opt.destination(out, f"{scenario.stem}-data")
    changes = opt.overrides(settings)
    page = explore(scenario, data=data, out=folder, overrides=changes, observer=Progress())
    show(page.summary, summary_view(page.summary), json, folder)
