"""Several model calls at once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

T = TypeVar("T")


def at_once(jobs: Sequence[Callable[[], T]], slots: int, cancel: Callable[[], None]) -> list[T]:
    """The results, in order. The first failure is raised, once `cancel` has ended the other jobs."""
    if min(slots, len(jobs)) <= 1:
        return [job() for job in jobs]
    with ThreadPoolExecutor(slots) as pool:
        try:
            futures = [pool.submit(job) for job in jobs]
            for future in as_completed(futures):
                future.result()
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            cancel()
            raise
    return [future.result() for future in futures]
