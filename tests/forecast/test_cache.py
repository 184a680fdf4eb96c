import pytest

import overround
from overround import InputError
from support import SMALL, small, write

MODEL = """
from pathlib import Path
import numpy as np
from overround import Model
from {helper} import DRAW

class Fixed(Model):
    home: float = 0.5

    def forecast(self, past, fixtures, seed):
        Path(__file__).with_suffix(".fitted").touch()
        if self.home == 0.25:
            raise ValueError("no good")
        return np.tile([self.home, DRAW, 0.75 - self.home], (len(fixtures.home), 1))
"""


@pytest.fixture
def refits(tmp_path, cache):
    """Runs the model with these keys changed, and says whether it was fitted."""
    helper = f"helper_{tmp_path.name}"
    write(tmp_path / f"{helper}.py", "DRAW = 0.25")
    plugin = write(tmp_path / "fixed.py", MODEL.format(helper=helper))

    def run(**changes):
        plugin.with_suffix(".fitted").unlink(missing_ok=True)
        scenario = small(models={"m": {"kind": f"{plugin}:Fixed"}})
        overround.run(scenario, overrides={k.replace("__", "."): v for k, v in changes.items()})
        return plugin.with_suffix(".fitted").exists()

    assert run()
    return run


def test_changing_only_a_strategy_refits_nothing(refits):
    assert not refits(strategies={"s": {"kind": "value", "model": "m"}}, betting__bankroll=5)


def test_other_data_or_settings_refit(refits):
    assert refits(data={**SMALL, "seed": 1})
    assert refits(models__m__home=0.4)
    assert refits(walk_forward__window="1y")
    assert refits(betting__decide="kickoff")
    assert not refits()


@pytest.mark.parametrize("pattern", ["fixed.py", "helper_*.py"])
def test_editing_the_model_or_what_it_imports_refits(refits, tmp_path, pattern):
    file = next(tmp_path.glob(pattern))
    file.write_text(file.read_text() + "# edited\n")
    assert refits()


def test_a_damaged_entry_is_made_again(refits, cache):
    entry = next(cache.rglob("*.npz"))
    content = bytearray(entry.read_bytes())
    content[len(content) // 2] ^= 1
    entry.write_bytes(content)
    assert refits()
    assert not refits()


def test_a_failing_model_is_named_with_its_line_and_leaves_the_cache_whole(refits, cache):
    before = sorted(cache.rglob("*"))
    with pytest.raises(InputError, match=r"(?s)models\.m.*no good.*fixed\.py, line 13"):
        refits(models__m__home=0.25)
    with pytest.raises(InputError, match=r"models\.m: for .* v .* on 2020-.*sum to 1"):
        refits(models__m__home=0.9)
    assert sorted(cache.rglob("*")) == before


def test_a_helper_s_edit_is_seen_in_a_project_that_holds_its_own_python(
    refits, tmp_path, monkeypatch
):
    monkeypatch.setattr("sys.prefix", str(tmp_path))
    refits()
    write(tmp_path / f"helper_{tmp_path.name}.py", "DRAW = 1 / 4")
    assert refits()
