"""The flags, the files and the clock of the Python peers. README.md describes them."""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable, Generator
from contextlib import contextmanager
from pathlib import Path

NOTE = "A line of a note.\n" * 50

Run = Callable[[], Awaitable[None]]
"""Does one run, and checks it."""


def parse_flags(*, postgres: bool) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("--work", choices=["idle", "files", "chat"], default="idle")
    parser.add_argument("--clients", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=3)
    if postgres:
        parser.add_argument("--postgres", metavar="URL")
    return parser.parse_args()


@contextmanager
def workspace() -> Generator[Path]:
    with tempfile.TemporaryDirectory(prefix="peer-") as name:
        for file in "abc":
            Path(name, file).write_text(NOTE)
        yield Path(name)


def expect(holds: object, what: str) -> None:
    if not holds:
        raise RuntimeError(f"the work was not done: expected that {what}")


async def measure(clients: list[Run], seconds: float) -> dict[str, float]:
    """Keeps every client busy, and lets the runs in flight end."""
    times: list[float] = []
    began = time.perf_counter()

    async def repeat(run: Run) -> None:
        start = began
        while start - began < seconds:
            await run()
            times.append(time.perf_counter() - start)
            start = time.perf_counter()

    await asyncio.gather(*map(repeat, clients))
    return {
        "runs": len(times),
        "runs_per_second": len(times) / (time.perf_counter() - began),
        "median_ms": statistics.median(times) * 1000,
    }


async def report(clients: list[Run], seconds: float) -> None:
    await measure(clients, seconds / 2)  # to warm up
    print(json.dumps(await measure(clients, seconds)))
