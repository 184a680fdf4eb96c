import pytest

import overround
from support import write


@pytest.mark.parametrize(
    ("aliases", "name"), [({}, "Gornik Zabrze"), ({"Gornik Zabrze": "Gornik Z."}, "Gornik Z.")]
)
def test_a_club_that_the_publisher_respelled_is_one_team(tmp_path, aliases, name):
    (tmp_path / "football-data/new").mkdir(parents=True)
    write(
        tmp_path / "football-data/new/POL.csv",
        "Country,League,Season,Date,Time,Home,Away,HG,AG",
        "Poland,Ekstraklasa,2022/2023,06/08/2022,15:00,Gornik Z.,Alpha,1,0",
        "Poland,Ekstraklasa,2022/2023,20/08/2022,15:00,Gornik Zabrze,Beta,2,2",
    )
    data = {"source": "football-data", "leagues": "POL", "aliases": aliases}
    assert set(overround.load_data({"data": data}, data=tmp_path).matches["home"]) == {name}
