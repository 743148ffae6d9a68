"""Which of a scheduler's workers a run uses, as they come and go. All are of one kind of hardware."""

import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from nulltest.base.errors import InputError
from nulltest.run.cluster.errors import Gone, Unfit
from nulltest.run.cluster.link import POLL_SECONDS, Link
from nulltest.run.cluster.machine import SOFTWARE, describe, differences
from nulltest.run.cluster.parcel import Parcel
from nulltest.run.cluster.seats import Host, Seat
from nulltest.run.progress import Progress

_NAMED = 3  # Workers, in one message.


class Fleet:
    def __init__(self, link: Link, progress: Progress) -> None:
        self.hardware = ""
        self.parcels: dict[str, Parcel] = {}  # By the engine's handle.
        self._link, self._progress = link, progress
        self._hosts: dict[str, Host] = {}
        self._joining: set[str] = set()
        self._left_out: dict[str, str] = {}
        self._has_lost_one = False
        self._lock = threading.RLock()

    def gather(self) -> None:
        """Waits for workers, and takes the kind of hardware that has the most threads."""
        deadline = time.monotonic() + self._link.patience
        if not self._link.present:
            self._progress.note(f"Waiting {self._link.patience:.0f} s for a worker at {self._link.address}")
        while not self.hardware:
            present = self._newcomers()
            with ThreadPoolExecutor(32) as threads:
                kinds = dict(zip(present, threads.map(self._kind, present), strict=True))
                sizes: Counter[str] = Counter()
                for address, kind in kinds.items():
                    sizes.update({kind: present[address]} if kind else {})
                self.hardware = max(sorted(sizes), key=sizes.__getitem__, default="")
                list(threads.map(self._admit, present, present.values(), kinds.values()))
            if not self.hardware:
                self._wait(deadline)

    def seats(self) -> list[Seat]:
        """Every seat, spread over the hosts. With none, it waits for a worker and then gives up."""
        deadline = time.monotonic() + self._link.patience
        while not (hosts := self._refreshed()):
            self._wait(deadline)
        return sorted((seat for host in hosts for seat in host.seats), key=lambda seat: seat.index)

    def _refreshed(self) -> list[Host]:
        with self._lock:
            for address, host in list(self._hosts.items()):
                if host.loss or address not in self._link.present:
                    self._drop(host)
            for address, threads in self._newcomers().items():
                self._joining.add(address)
                threading.Thread(target=self._join, args=(address, threads), daemon=True).start()
            return list(self._hosts.values())

    def _newcomers(self) -> dict[str, int]:
        known = {*self._hosts, *self._joining, *self._left_out}
        return {address: threads for address, threads in self._link.present.items() if address not in known}

    def _drop(self, host: Host) -> None:
        del self._hosts[host.address]
        host.loss = host.loss or Gone()
        if isinstance(host.loss, Unfit):
            self._leave_out(host.address, str(host.loss))
        else:
            self._has_lost_one = True
            self._progress.note(f"The worker {host.address} was lost. Its unfinished work is done again.")
        self._link.end({host.address: host.session})

    def _join(self, address: str, threads: int) -> None:
        self._admit(address, threads, self._kind(address))
        with self._lock:
            self._joining.discard(address)

    def _kind(self, address: str) -> str | None:
        """Its hardware, if its software is this machine's."""
        try:
            machine = self._link.ask(address, describe)
            if found := differences(machine.software, SOFTWARE):
                raise Unfit(f"{found}. Install the same there")
            return str(machine.hardware)
        except Unfit as reason:
            self._leave_out(address, str(reason))
        except Gone:
            pass
        return None

    def _admit(self, address: str, threads: int, kind: str | None) -> None:
        if kind and kind != self.hardware:
            self._leave_out(address, f"its hardware is {kind}, and a run keeps to one kind")
        elif kind:
            with suppress(Gone):
                try:
                    host = Host(self._link, address, threads, self.parcels)
                except Unfit as reason:
                    return self._leave_out(address, str(reason))
                with self._lock:
                    self._hosts[address] = host
        return None

    def _leave_out(self, address: str, reason: str) -> None:
        with self._lock:
            self._left_out[address] = reason
        self._progress.note(f"The worker {address} is left out: {reason}.")

    def _wait(self, deadline: float) -> None:
        link, kept = self._link, "Finished work is in the cache, so the same command goes on from there."
        if link.is_lost:
            raise InputError(f"--cluster: lost the scheduler at {link.address}. {kept}")
        with self._lock:
            present, by_reason = link.present, defaultdict(list)
            for address in sorted(present.keys() & self._left_out.keys()):
                by_reason[self._left_out[address]].append(address)
            reasons = "".join(f"\n  {_some(addresses)}: {reason}." for reason, addresses in by_reason.items())
            if present and present.keys() <= self._left_out.keys() and not self._has_lost_one:
                raise InputError(f"--cluster: no worker at {link.address} can do this run.{reasons}")
            if time.monotonic() > deadline and not self._joining:
                raise InputError(
                    f"--cluster: every worker of this run was lost. {kept}{reasons}"
                    if self.hardware
                    else f"--cluster: the scheduler at {link.address} has no workers. "
                    f"Start some with: dask worker {link.address}"
                )
        time.sleep(POLL_SECONDS)

    def close(self) -> None:
        with self._lock:
            hosts, self._hosts = self._hosts, {}
        for host in hosts.values():
            host.loss = Gone()
        self._link.end({address: host.session for address, host in hosts.items()})
        self._link.close()


def _some(addresses: list[str]) -> str:
    rest = len(addresses) - _NAMED
    return ", ".join(addresses[:_NAMED]) + f" and {rest} more" * (rest > 0)
