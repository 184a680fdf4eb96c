"""Downloads a publisher's files into the cache: politely, and whole or not at all."""

import datetime as dt
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TYPE_CHECKING

from overround import __version__
from overround.environment import Environment
from overround.errors import InputError
from overround.storage import digest, file_digest, replacing

if TYPE_CHECKING:
    import httpx

FRESH_FOR = 12 * 3600  # seconds
PAUSE = 0.5  # seconds between requests
RETRY_WAITS = (2.0, 8.0)
LONGEST_WAIT = 60.0
LARGEST = 200 * 2**20


class DownloadError(Exception):
    """Why an address gave no usable file."""


class DroppedError(DownloadError):
    """The server was reached, but its answer broke off. Another try may work."""


@dataclass
class Downloader:
    """Makes one request at a time, and makes no more once one has failed."""

    credit: str
    environment: Environment
    fall_back: bool = True  # on an older copy, which for today's prices would mislead
    _requests: int = 0
    _failure: str | None = None

    def fetch(self, url: str, path: Path, check: Callable[[bytes], object]) -> bool:
        """Bring `path` up to date. False if the publisher has no such file.

        `check` raises InputError for content that must not be kept.
        """
        try:
            if self._failure:
                raise DownloadError(self._failure)
            content = self._get(url)
            if content is not None:
                check(content)
            elif not self.fall_back or is_altered(path):
                raise DownloadError("the server has no such file")
        except (DownloadError, InputError) as error:
            self._failure = cause = str(error).rstrip(".")
            if is_altered(path):
                raise InputError(
                    f"{path} has changed since it was downloaded, and {url} gave no new copy: "
                    f"{cause}.\nIf the change is yours, delete {_receipt(path).name} beside it."
                ) from None
            if self.fall_back and path.exists():
                self.environment.note(f"Could not refresh {url}: {cause}. Using the older copy.")
                return True
            raise InputError(
                f"could not download {url}: {cause}.\nSave that file as {path}, or name a folder "
                "of such files with --data. `backtest run demo` needs no network."
            ) from None
        if content is not None:
            _save(path, content)
        return path.exists()

    def _get(self, url: str) -> bytes | None:
        if not self._requests:
            self.environment.observer.say(self.credit)
        for backoff in (*RETRY_WAITS, None):
            time.sleep(PAUSE if self._requests else 0)
            self._requests += 1
            try:
                response, content = _request(url)
            except DroppedError:
                if backoff is None:
                    raise
                time.sleep(backoff)
                continue
            if response.status_code == 200:
                return content
            if response.status_code in (300, 404, 410):  # Apache offers similar names with a 300
                return None
            wait = _retry_after(response) or backoff or 0.0
            passing = response.status_code == 429 or response.is_server_error
            if not passing or backoff is None or wait > LONGEST_WAIT:
                break
            time.sleep(wait)
        raise DownloadError(f"the server answered {response.status_code} {response.reason_phrase}")


def refresh(
    final_from: Mapping[Path, dt.date],
    root: Path,
    url: str,
    credit: str,
    check: Callable[[bytes], object],
    environment: Environment,
) -> None:
    """Download the files that may have changed. Each lies under `url` as it does under `root`.

    `final_from` has the day after which each one no longer changes.
    """
    stale = [
        path for path, day in final_from.items() if not _is_current(path, day) or is_altered(path)
    ]
    downloader = Downloader(credit, environment)
    for done, path in enumerate(stale, 1):
        if not downloader.fetch(
            f"{url.rstrip('/')}/{path.relative_to(root).as_posix()}", path, check
        ):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".absent").touch()
        environment.observer.progress("Downloading", done, len(stale))


def _is_current(path: Path, final_from: dt.date) -> bool:
    """Whether the publisher was asked lately, or gave the file once it no longer changed."""
    marks = [each for each in (path, path.with_suffix(".absent")) if each.exists()]
    asked = max((each.stat().st_mtime for each in marks), default=0.0)
    is_final = path in marks and dt.date.fromtimestamp(asked) >= final_from
    return is_final or time.time() - asked < FRESH_FOR


def is_altered(path: Path) -> bool:
    """Whether a download is no longer as it came. A file that was saved by hand has no receipt."""
    try:
        return _receipt(path).read_bytes() != file_digest(path).encode()
    except FileNotFoundError:
        return False


def _receipt(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def _save(path: Path, content: bytes) -> None:
    try:
        with replacing(_receipt(path)) as receipt, replacing(path) as draft:
            receipt.write_bytes(digest(content).encode())
            draft.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"cannot save {path}: {error.strerror}. OVERROUND_CACHE can name another folder."
        ) from None


def _request(url: str) -> tuple["httpx.Response", bytes]:
    import httpx

    headers, content = {"User-Agent": f"overround/{__version__}"}, bytearray()
    try:
        with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=30) as answer:
            for chunk in answer.iter_bytes():
                content += chunk
                if len(content) > LARGEST:
                    raise DownloadError(f"it is larger than {LARGEST // 2**20} MB")
    except (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError) as error:
        raise DroppedError(f"no answer ({error})") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise DownloadError(f"no answer ({error})") from None
    except (ImportError, OSError, ValueError) as error:  # httpx reads these from the environment
        raise DownloadError(f"a proxy or certificate setting is unusable ({error})") from None
    return answer, bytes(content)


def _retry_after(response: "httpx.Response") -> float:
    text = response.headers.get("Retry-After", "").strip()
    try:
        if text.isdigit():
            return float(text)
        return max(0.0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return 0.0
