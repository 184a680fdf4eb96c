"""The reference is made from the product, and so the product must describe all that it offers."""

import doctest
import inspect

import reference
from overround.runs.kinds import describe, meanings, sections, settings_of_kind


def test_the_pages_are_up_to_date():
    stale = [
        path.name for path, text in reference.pages().items() if path.read_text("utf-8") != text
    ]
    assert not stale, "run `python tests/reference.py`"


def test_every_setting_has_a_meaning():
    tables = {f"{kind.family}: {kind.name}": kind.settings for kind in describe(None)}
    tables |= {name: settings_of_kind(step) for name, step in reference.STEPS.items()}
    bare = [(name, each.name) for name in tables for each in tables[name] if not each.meaning]
    assert not bare, "describe them under Parameters, in the docstring of the class or function"


def test_every_public_name_has_an_example_and_explains_its_parameters():
    public = reference.public()
    assert {"run", "Offer", "models.DixonColes", "sources.Files"} <= set(public)
    assert [name for name, found in public.items() if "Examples" not in sections(found)] == []
    for name, found in public.items():
        if inspect.isfunction(found):
            assert set(meanings(found)) == set(inspect.signature(found).parameters), name


def test_the_examples_in_docstrings_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner, finder = doctest.DocTestRunner(), doctest.DocTestFinder(recurse=False)
    for found in reference.public().values():
        for example in finder.find(found, globs={"__name__": "__main__"}):
            runner.run(example)
    assert runner.tries > 200
    assert not runner.failures


def test_list_explains_a_kind_and_your_own(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from overround import Offer, rule\n"
        "@rule\n"
        "def long_shot(offer: Offer, shortest: float = 5.0, other: int = 1) -> bool:\n"
        '    """Back long shots.\n\n    Parameters\n    ----------\n'
        '    shortest : float\n        The least\n        odds.\n    """\n'
    )
    (kind,) = describe(str(tmp_path / "mine.py"))
    assert kind.purpose == "Back long shots."
    assert [each.meaning for each in kind.settings] == ["The least odds.", ""]
