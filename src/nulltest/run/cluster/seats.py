"""A Dask worker as this machine sees it: a seat for each of its threads, and the engines that it has."""

import itertools
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from typing import Any

from nulltest.run.cluster import session
from nulltest.run.cluster.errors import Gone, Unfit
from nulltest.run.cluster.link import Link
from nulltest.run.cluster.parcel import Parcel
from nulltest.run.pool import ProcessLost
from nulltest.run.worker import Loadable

_PART_BYTES = 8 << 20
_SHUTDOWN_SECONDS = 1


class Host:
    def __init__(self, link: Link, address: str, threads: int, parcels: Mapping[str, Parcel]) -> None:
        self.link, self.address, self.parcels = link, address, parcels
        self.session = f"run-{uuid.uuid4().hex}"
        self.seats = [Seat(self, index) for index in range(threads)]
        self.installed: set[str] = set()
        self.installing = threading.Lock()
        self.loss: Gone | None = None
        link.ask(address, session.begin, self.session, threads)


class Seat:
    """A job's worker. Once its host is lost, every call raises Gone."""

    def __init__(self, host: Host, index: int) -> None:
        self.host, self.index = host, index
        self._serials = itertools.count(1)
        self._lock = threading.Lock()

    def call(self, group: str, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._ask("call", group, seconds, function, *arguments)

    def use(self, engine: Loadable, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        if engine.handle not in self.host.installed:
            with self.host.installing:
                if engine.handle not in self.host.installed:
                    self._install(self.host.parcels[engine.handle])
                    self.host.installed.add(engine.handle)
        return self._ask("use", engine.handle, seconds, function, *arguments)

    def _install(self, parcel: Parcel) -> None:
        paths = {sha256: path for path, sha256 in parcel.files.items()}
        for sha256 in self._ask("missing", list(paths)):
            with paths[sha256].open("rb") as file:
                while len(part := file.read(_PART_BYTES)) == _PART_BYTES:
                    self._ask("receive", sha256, part, False)
            self._ask("receive", sha256, part, True)
        self._ask("install", parcel)

    def _ask(self, method: str, *arguments: Any) -> Any:
        with self._lock:
            try:
                return self._send(method, *arguments)
            except ProcessLost:
                # A machine that is shutting down may end the engine's process a moment before the worker.
                time.sleep(_SHUTDOWN_SECONDS)
                self._send("ping")
                raise

    def _send(self, method: str, *arguments: Any) -> Any:
        host = self.host
        if host.loss:
            raise type(host.loss)(*host.loss.args)
        try:
            place = host.session, self.index, next(self._serials)
            return host.link.ask(host.address, session.serve, *place, method, *arguments)
        except Gone as loss:
            if isinstance(loss, Unfit) or not host.loss:
                host.loss = loss
            raise
