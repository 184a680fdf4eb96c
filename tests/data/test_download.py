import datetime as dt
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from faults import disk_full_after

from overround import InputError
from overround.data import download
from overround.data.load import load_data, read_source
from overround.environment import make_environment
from support import HEADER, cli, write

GOOD = (200, f"{HEADER}\nE0,14/08/2021,15:00,A,B,1,0,2,3.5,4\n", {})
NEWER = (200, GOOD[1] + "E0,21/08/2021,15:00,B,A,1,0,2,3.5,4\n", {})
PAGE = (200, "<html>\n<p>Come back later</p></html>", {})


@pytest.fixture
def site(cache, monkeypatch):
    """A publisher on loopback, which gives its `answers` in turn and then repeats the last."""
    site = SimpleNamespace(answers=[GOOD], asked=[], waits=[], said=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            status, body, headers = site.answers.pop(0) if site.answers[1:] else site.answers[0]
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.delenv("OVERROUND_DATA")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=site.waits.append, time=time.time))

    def load(seasons="2021/22"):
        table = {"source": "football-data", "leagues": "E0", "seasons": seasons, "url": site.url}
        environment = make_environment(
            observer=SimpleNamespace(say=site.said.append, progress=lambda *_: 0)
        )
        site.notes = environment.notes
        return load_data(read_source(table, Path.cwd()), environment, 0)

    def stop():
        server.shutdown()
        server.server_close()

    site.url = f"http://127.0.0.1:{server.server_port}"
    site.load, site.stop, site.file = load, stop, cache / "football-data/mmz4281/2122/E0.csv"
    yield site
    stop()


def fetched_in_mid_season(path):
    os.utime(path, (dt.datetime(2022, 1, 1).timestamp(),) * 2)


def test_a_file_is_downloaded_once_and_its_publisher_named(site):
    assert site.load().matches.height == site.load().matches.height == 1
    assert site.asked == ["/mmz4281/2122/E0.csv"]
    assert len(site.said) == 1
    assert "Football-Data.co.uk" in site.said[0]


def test_a_copy_from_a_season_in_progress_is_refreshed(site):
    site.answers = [GOOD, NEWER]
    site.load()
    fetched_in_mid_season(site.file)
    assert site.load().matches.height == 2


def test_a_dropped_connection_is_tried_again(site):
    site.answers = [(200, GOOD[1], {"Content-Length": 9999}), GOOD]
    assert site.load().matches.height == 1


def test_retries_honour_retry_after(site):
    site.answers = [(429, "", {"Retry-After": "7"}), GOOD]
    assert site.load().matches.height == 1
    assert 7 in site.waits


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        ((503, "", {}), "503", 3),
        ((503, "", {"Retry-After": "86400"}), "503", 1),
        (PAGE, "not a file of matches", 1),
        ((200, GOOD[1], {"Content-Length": 9999}), "no answer", 3),
    ],
)
def test_a_failure_names_the_address_and_cause_and_keeps_nothing(site, answer, cause, requests):
    site.answers = [answer]
    with pytest.raises(InputError, match=rf"/mmz4281/2122/E0\.csv: .*{cause}"):
        site.load("2021/22..2023/24")
    assert len(site.asked) == requests
    assert not site.file.exists()


def test_a_failed_refresh_keeps_the_older_copy(site):
    site.answers = [GOOD, PAGE]
    site.load()
    fetched_in_mid_season(site.file)
    assert site.load().matches.height == 1
    assert "older copy" in site.notes[0]


def test_a_season_that_is_not_published_is_not_asked_for_again(site):
    site.answers = [GOOD, (404, "", {})]
    for _ in range(2):
        site.load("2021/22..2022/23")
    assert len(site.asked) == 2
    assert "E0 2022/23" in site.notes[0]


def test_with_no_network_it_says_which_file_to_put_where(site):
    site.stop()
    with pytest.raises(InputError, match="run demo") as error:
        site.load()
    assert str(site.file) in str(error.value)


@pytest.mark.parametrize("setting", ["SSL_CERT_FILE", "all_proxy"])
def test_a_setting_that_httpx_cannot_use_is_named(site, monkeypatch, setting):
    monkeypatch.setenv(setting, site.url.replace("http", "socks"))
    with pytest.raises(InputError, match="proxy or certificate"):
        site.load()


def test_fetch_fills_the_cache(site, tmp_path):
    keys = ('source = "football-data"', 'leagues = "E0"', 'seasons = "2021"', f'url = "{site.url}"')
    assert cli("data", "fetch", write(tmp_path / "s.toml", "[data]", *keys)).returncode == 0
    assert site.file.read_text() == GOOD[1]


def test_fixtures_are_always_fresh(site):
    source = read_source({"source": "football-data", "leagues": "E0", "url": site.url}, Path.cwd())
    site.answers[:] = [GOOD, NEWER, PAGE]
    assert [source.fixtures(make_environment()).matches.height for _ in "ab"] == [1, 2]
    with pytest.raises(InputError, match=r"could not download .*fixtures\.csv"):
        source.fixtures(make_environment())


def test_a_page_is_not_kept_as_fivethirtyeights_file(site, cache):
    site.answers[:] = [PAGE]
    join = {"source": "fivethirtyeight", "url": site.url}
    source = read_source({"source": "simulated", "teams": 4, "join": [join]}, Path.cwd())
    with pytest.raises(InputError, match="not as its publisher lays it out"):
        load_data(source, make_environment(), 0)
    assert not list(cache.rglob("*.csv"))


def test_a_copy_that_lost_rows_is_downloaded_again_or_refused(site):
    site.answers = [NEWER]
    site.load()
    site.file.write_text(GOOD[1])
    assert site.load().matches.height == 2
    site.file.write_text(GOOD[1])
    for site.answers in ([PAGE], [(404, "", {})]):
        with pytest.raises(InputError, match=r"has changed since(.|\n)*delete E0.csv.sha256"):
            site.load()
    site.file.with_name("E0.csv.sha256").unlink()
    assert site.load().matches.height == 1


def test_a_full_disk_is_named_and_leaves_no_part_of_a_file(site):
    with disk_full_after(70), pytest.raises(InputError, match=r"cannot save .*E0\.csv"):
        site.load()
    assert not list(site.file.parent.iterdir())
