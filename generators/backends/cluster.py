"""Runs scenes on a dask.distributed cluster."""

import copy
import uuid
from collections.abc import Callable, Iterator, Sequence

from distributed import Client, KilledWorker, as_completed, get_worker

from multiorder.command import Advance, notice
from multiorder.errors import InputError


class Cluster:
    """A connection to a scheduler. It gives the scenes of a worker that dies to another."""

    def __init__(self, address: str) -> None:
        try:
            self.client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}") from error

    def run_once(self, task: Callable[[], None]) -> None:
        """Run ``task`` on any one worker."""
        if not self.client.nthreads():
            notice("Waiting for the first Dask worker")
        self.client.submit(task, pure=False).result()

    def map(
        self, task: Callable[[int, Advance], str | None], indices: Sequence[int], advance: Advance
    ) -> Iterator[tuple[int, str | None]]:
        """Yield each index with the task's result, as they finish. What the tasks report reaches ``advance``."""
        topic = uuid.uuid4().hex
        self.client.subscribe_topic(topic, lambda event: advance(event[1]))

        def report(amount: float) -> None:
            get_worker().log_event(topic, amount)

        # The threads of one worker would otherwise share a task, and with it one Blender.
        futures = self.client.map(lambda index: copy.deepcopy(task)(index, report), indices, pure=False)
        index_of = dict(zip(futures, indices, strict=True))
        for future in as_completed(futures, loop=self.client.loop):
            try:
                yield index_of[future], future.result()
            except KilledWorker:
                yield index_of[future], "every Dask worker that tried it died"

    def close(self) -> None:
        """Disconnect."""
        self.client.close()
