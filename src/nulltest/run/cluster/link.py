"""The connection to a Dask scheduler: who is there, and one call on one named worker."""

import asyncio
import concurrent.futures
import logging
import pickle
import re
import threading
import uuid
import warnings
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from typing import Any

from nulltest.base.errors import InputError
from nulltest.run.cluster import session
from nulltest.run.cluster.errors import Gone, Unfit

POLL_SECONDS = 0.25
_FAREWELL_SECONDS = 5
_ADDRESS = re.compile(r"(?:(tcp|tls)://)?([a-z0-9][\w.-]*|\[[0-9a-f:]+\]):([0-9]{1,5})/?", re.I | re.A)
_LOGGERS = ("distributed", "distributed.client")


def checked_address(given: str) -> str:
    found = _ADDRESS.fullmatch(given.strip())
    if not found or not 0 < int(found[3]) < 2**16:
        raise InputError(
            f"--cluster: '{given}' is not a scheduler's address. Write tls://HOST:8786 or tcp://HOST:8786."
        )
    return f"{(found[1] or 'tcp').lower()}://{found[2]}:{found[3]}"


class _Call:
    """Unpickling it makes the call. A task is then `pickle.loads` on bytes, so a scheduler needs no nulltest."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._reduced = function, arguments

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return self._reduced


class Link:
    """Dask's client lives in a thread of its own, so that any job may wait on it and still notice a loss."""

    def __init__(self, address: str) -> None:
        self.address = checked_address(address)
        try:
            import dask
            import distributed
        except ImportError:
            raise InputError("--cluster needs Dask, an extra. Run: pip install 'nulltest[cluster]'") from None
        self.patience = float(
            dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        )
        self.present: Mapping[str, int] = {}  # Workers' addresses, with their threads.
        self.is_lost = False
        # Dask logs a traceback for each lost connection, and advises against sending a long recording.
        self._levels = {name: logging.getLogger(name).level for name in _LOGGERS}
        for name in _LOGGERS:
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", "Sending large graph")
        self._client: Any = None
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        try:
            self._start(self._connect(distributed.Client)).result()
        except Exception as error:  # Sockets, TLS and Dask's handshake raise unrelated errors.
            self.close()
            cause = str(error.__cause__ or error).partition("\n")[0].rpartition(">: ")[2] or "no answer"
            raise InputError(
                f"--cluster: cannot reach a Dask scheduler at {self.address} ({cause.rstrip('.')}). "
                "Check the address, that `dask scheduler` runs there, and any TLS settings."
            ) from None
        self._start(self._watch())

    def _start(self, work: Coroutine[Any, Any, Any]) -> concurrent.futures.Future[Any]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _connect(self, client: Any) -> None:
        self._client = client(self.address, asynchronous=True, set_as_default=False, name="nulltest")
        await self._client
        self.present = await self._client.nthreads()

    async def _watch(self) -> None:
        with suppress(Exception):
            while True:
                await asyncio.sleep(POLL_SECONDS)
                self.present = await asyncio.wait_for(self._client.nthreads(), self.patience)
        self.is_lost, self.present = True, {}

    def ask(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Raises what the function raises, or Gone. Dask itself would wait for the worker to come back."""
        if worker not in self.present:
            raise Gone
        answer = self._start(self._task(worker, pickle.dumps(_Call(session.outcome, function, *arguments))))
        while not concurrent.futures.wait([answer], POLL_SECONDS).done:
            if worker not in self.present:
                answer.cancel()
                raise Gone
        try:
            result, error = answer.result()
        except (ImportError, AttributeError, TypeError, pickle.UnpicklingError) as problem:
            raise Unfit(f"it cannot run nulltest ({problem}). Install the same version there") from None
        except Exception:  # Dask's own, for a worker or a scheduler that went away.
            raise Gone from None
        if error:
            raise error
        return result

    async def _task(self, worker: str, call: bytes) -> Any:
        key = f"nulltest-{uuid.uuid4().hex}"
        future = self._client.submit(pickle.loads, call, key=key, workers=[worker], allow_other_workers=False)
        try:
            return await future
        finally:
            future.release()

    def end(self, sessions: Mapping[str, str]) -> None:
        """Ends a session on each of these workers, ahead of their queued tasks. Any that is missed times out."""

        async def tell(worker: str, name: str) -> None:
            with suppress(Exception):
                call = pickle.dumps(_Call(session.end, name))
                await self._client.run(pickle.loads, call, workers=[worker])

        told = [self._start(tell(*pair)) for pair in sessions.items() if pair[0] in self.present]
        concurrent.futures.wait(told, _FAREWELL_SECONDS)

    def close(self) -> None:
        async def leave() -> None:
            with suppress(Exception):
                await asyncio.wait_for(self._client.close(), _FAREWELL_SECONDS)
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)

        concurrent.futures.wait([self._start(leave())], 2 * _FAREWELL_SECONDS)
        self.is_lost, self.present = True, {}
        self._loop.call_soon_threadsafe(self._loop.stop)
        for name, level in self._levels.items():
            logging.getLogger(name).setLevel(level)
