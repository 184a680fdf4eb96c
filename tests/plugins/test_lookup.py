import pytest

from overround import InputError
from overround.plugins.lookup import Family
from overround.plugins.modules import is_users_file
from support import write

NUMBERS = Family("number", "overround.models", lambda found: type(found) is int, "a number")


def plugin(folder, value):
    write(folder / "local_helpers.py", f"VALUE = {value}")
    write(folder / "mine.py", "from local_helpers import VALUE")
    return NUMBERS.find("mine.py:VALUE", "kind", folder)


def test_an_edit_to_an_imported_file_is_seen_in_the_same_process(tmp_path):
    assert [plugin(tmp_path, value) for value in (1, 2)] == [1, 2]


def test_each_folder_imports_its_own_helpers(tmp_path):
    assert [plugin(tmp_path / name, len(name)) for name in ("a", "bb", "a")] == [1, 2, 1]


@pytest.mark.parametrize("kind", ["strategies/mine.py:VALUE", "strategies.mine:VALUE"])
def test_each_project_imports_its_own_packages(tmp_path, kind):
    def project(name, value):
        write(tmp_path / name / "models/__init__.py", "")
        write(tmp_path / name / "models/sizes.py", f"TENS = {value}")
        write(tmp_path / name / "strategies/__init__.py", f"UNITS = {value}")
        imports = ("from models.sizes import TENS", "from . import UNITS")
        write(tmp_path / name / "strategies/mine.py", *imports, "VALUE = 10 * TENS + UNITS")
        return NUMBERS.find(kind, "kind", tmp_path / name)

    assert [project(*each) for each in (("a", 1), ("b", 2), ("a", 1), ("a", 3))] == [11, 22, 11, 33]


def test_a_file_in_a_plain_folder_imports_from_beside_the_scenario(tmp_path):
    write(tmp_path / "plain_tools/sizes.py", "VALUE = 4")
    write(tmp_path / "plain_rules/mine.py", "from plain_tools.sizes import VALUE")
    assert NUMBERS.find("plain_rules/mine.py:VALUE", "kind", tmp_path) == 4


def test_an_import_path_and_an_entry_point(tmp_path, monkeypatch):
    write(tmp_path / "shop_of_rules.py", "SEVEN = 7")
    write(tmp_path / "shop-1.dist-info/METADATA", "Name: shop", "Version: 1")
    entry = ("[overround.models]", "seven = shop_of_rules:SEVEN")
    write(tmp_path / "shop-1.dist-info/entry_points.txt", *entry)
    monkeypatch.syspath_prepend(tmp_path)
    assert NUMBERS.find("seven", "kind", tmp_path) == 7
    assert NUMBERS.find("shop_of_rules:SEVEN", "kind", tmp_path) == 7
    write(tmp_path / "shop_of_rules.py", "SEVEN = 8")
    assert NUMBERS.find("shop_of_rules:SEVEN", "kind", tmp_path) == 8


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("VALUE = (", r"SyntaxError.*mine\.py, line 1"),
        ("VALUE = 1 / 0", r"mine\.py, line 1: VALUE = 1 / 0"),
        ("VALUES = 1", "Did you mean 'VALUES'"),
        ("VALUE = 'one'", "is not a number"),
    ],
)
def test_a_broken_file_is_explained(tmp_path, source, message):
    write(tmp_path / "mine.py", source)
    with pytest.raises(InputError, match=message):
        NUMBERS.find("mine.py:VALUE", "kind", tmp_path)


def test_what_pip_put_in_a_folder_is_not_the_user_s_but_their_file_beside_it_is(tmp_path):
    write(tmp_path / "library-1.0.dist-info" / "RECORD", "library/__init__.py,,", "single.py,,")
    assert not is_users_file(tmp_path / "library" / "inner" / "part.py")
    assert not is_users_file(tmp_path / "single.py")
    assert is_users_file(tmp_path / "mine.py")
