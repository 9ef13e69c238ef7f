"""Threads for plain functions."""

import threading
from collections.abc import Callable
from queue import SimpleQueue

MAX_IDLE = 4

Job = tuple[Callable[[], bytes], Callable[[bytes], None]]


class Workers:
    """Runs any number of jobs at once. Unlike those of concurrent.futures, its threads do not delay an exit."""

    def __init__(self) -> None:
        self._idle: list[SimpleQueue[Job]] = []

    def submit(self, work: Callable[[], bytes], report: Callable[[bytes], None]) -> None:
        """Must be called from one thread only."""
        if self._idle:
            jobs = self._idle.pop()
        else:
            jobs = SimpleQueue()
            threading.Thread(target=self._serve, args=(jobs,), name="leaf", daemon=True).start()
        jobs.put((work, report))

    def _serve(self, jobs: "SimpleQueue[Job]") -> None:
        wanted = True
        while wanted:
            work, report = jobs.get()
            result = work()
            # The next job often comes at once after the report, and should find this thread.
            if wanted := len(self._idle) < MAX_IDLE:
                self._idle.append(jobs)
            report(result)
            del work, report, result
