"""Results by the digest of everything that made them, in one SQLite file that runs may share."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, cast
from weakref import WeakValueDictionary

import msgspec
import numpy as np
from filelock import FileLock

from nulltest.base.errors import InputError
from nulltest.base.files import keep_to_owner, make_folder
from nulltest.scoring.frames import Scores

FILE_NAME = "cache-1.sqlite"
_WITHOUT_SOUNDS = 1  # SQLite's user_version, once the excerpts that the first release kept here are gone.


Value = TypeVar("Value")


@dataclass(frozen=True)
class Key(Generic[Value]):
    digest: str
    form: Any  # The value's type: bytes, a detector's scores, or any that JSON can hold.


def _encoded(value: object) -> bytes | str:
    if isinstance(value, np.ndarray):
        return value.astype("<f4").tobytes()
    return value if isinstance(value, bytes) else json.dumps(msgspec.to_builtins(value))


def _decoded(content: bytes, form: Any) -> Any:
    if form is Scores:
        return np.frombuffer(content, dtype="<f4")
    return content if form is bytes else msgspec.convert(json.loads(content), form)


class Cache:
    """Each value is committed as it is stored, so a killed run loses nothing that had finished."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._lock = threading.Lock()
        self._makers: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        with self._guarded():
            make_folder(folder)
            # SQLite does not wait for another process that is switching the same file to WAL.
            with FileLock(folder / "setup.lock", mode=0o600):
                if not self._path.exists():
                    self._path.touch(mode=0o600)
                for file in folder.glob(f"{FILE_NAME}*"):
                    keep_to_owner(file)
                self._db = sqlite3.connect(self._path, timeout=120, check_same_thread=False)
                self._db.execute("PRAGMA journal_mode=WAL")
                self._db.execute("PRAGMA synchronous=NORMAL")
                self._db.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value NOT NULL)")
                self._db.execute("CREATE TABLE IF NOT EXISTS checksums (key TEXT PRIMARY KEY, crc INTEGER)")

    def get(self, key: Key[Value]) -> Value | None:
        """None if nothing is stored, or if it is damaged."""
        with self._guarded():
            row = self._db.execute(
                "SELECT CAST(value AS BLOB), crc FROM results LEFT JOIN checksums USING (key) WHERE key = ?",
                (key.digest,),
            ).fetchone()
        if row is None or row[1] not in (None, zlib.crc32(row[0])):
            return None
        try:
            return cast(Value, _decoded(row[0], key.form))
        except (ValueError, msgspec.DecodeError):
            return None

    def put(self, key: Key[Value], value: Value) -> None:
        stored = _encoded(value)
        crc = zlib.crc32(stored if isinstance(stored, bytes) else stored.encode())
        with self._guarded(), self._db:
            self._db.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", (key.digest, stored))
            self._db.execute("INSERT OR REPLACE INTO checksums VALUES (?, ?)", (key.digest, crc))

    def get_or_make(self, key: Key[Value], make: Callable[[], Value]) -> Value:
        with self.making(key):
            value = self.get(key)
            if value is None:
                value = make()
                self.put(key, value)
            return value

    @contextmanager
    def making(self, key: Key[Any]) -> Iterator[None]:
        """One job at a time for each key, so that two that want the same value pay for it once."""
        with self._lock:
            turn = self._makers.setdefault(key.digest, threading.RLock())
        with turn:
            yield

    def remove_sounds(self) -> None:
        """Overwrites the Ogg files that the first release stored among the results."""
        with self._guarded():
            if self._db.execute("PRAGMA user_version").fetchone()[0] >= _WITHOUT_SOUNDS:
                return
            self._db.execute("PRAGMA secure_delete=ON")
            with self._db:
                self._db.execute("DELETE FROM results WHERE substr(value, 1, 4) = CAST('OggS' AS BLOB)")
                self._db.execute(f"PRAGMA user_version={_WITHOUT_SOUNDS}")
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            raise InputError(
                f"{self._path}: the cache cannot be used ({error}). "
                "Check the disk, move the file away, or set NULLTEST_CACHE to another local folder."
            ) from None
