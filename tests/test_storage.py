import os

import pytest

from overround.storage import decode, keep, prune, recall


def test_a_change_to_any_byte_or_to_the_length_is_seen(tmp_path):
    path = tmp_path / "kept"
    keep(path, b"forecasts")
    assert recall(path) == b"forecasts"
    whole = path.read_bytes()
    for i, byte in enumerate(whole):
        for damaged in (whole[:i], bytes(i), whole[:i] + bytes([byte ^ 1]) + whole[i + 1 :]):
            path.write_bytes(damaged)
            assert recall(path) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_comes_back_as_it_was_saved_however_odd_it_looks(encoding):
    rows = "date,team,shift,why\n" + "2024-01-29 18:00,Arsenal,0.25,striker injured\n" * 4
    for word in ("−0.25", "€10", "Köln", "½ £ ±§", "Beşiktaş", "charset=cp1252 é", "Köln" * 900):
        for text in (f"a,b\n{word},{word}", rows + word):
            saved = text.encode(encoding, "ignore")
            assert decode(saved, "") == saved.decode(encoding)


def test_pruning_keeps_what_was_used_last_and_all_that_is_not_its_own(tmp_path, monkeypatch):
    used, old, new = (tmp_path / "forecasts" / f"{digit * 32}.npz" for digit in "abc")
    draft, mine = old.with_name(f".{'d' * 32}-{old.name}"), old.with_name("mine.csv")
    for age, path in enumerate([mine, used, draft, old, new]):
        keep(path, bytes(100))
        os.utime(path, (age, age))
    recall(used)
    monkeypatch.setattr("overround.storage.CACHE_SIZE", 250)
    prune(tmp_path)
    assert set(old.parent.iterdir()) == {mine, used, new}


def test_the_cache_stays_within_its_limit_while_it_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr("overround.storage.CACHE_SIZE", 10_000)
    for number, size in enumerate([96] * 150 + [3000, 20_000]):
        keep(path := tmp_path / "forecasts" / f"{number:032x}.npz", bytes(size))
        assert sum(each.stat().st_size for each in path.parent.iterdir()) <= 10_000
        assert path.exists() == (size < 10_000)
