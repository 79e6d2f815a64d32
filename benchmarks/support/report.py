"""How the speed benchmarks print. It needs only numpy."""

import os
import platform
import re
import sys
from pathlib import Path

import numpy as np

SAMPLES = Path(__file__).parents[2] / "winnow" / "app" / "samples"


def data_sets() -> list[Path]:
    """The folders named on the command line, or else the demo's samples."""
    return [Path(name) for name in sys.argv[1:] if not name.startswith("-")] or [SAMPLES]


def hardware() -> str:
    facts = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    name = re.search(r"model name\s*: (.*)", facts)
    return (
        f"{os.cpu_count()} cores of {name[1] if name else platform.machine()}, "
        f"{'with' if 'avx512_bf16' in facts else 'without'} bfloat16, "
        f"Python {platform.python_version()}"
    )


def percentiles(seconds: list[float]) -> str:
    median, p95 = np.quantile(seconds, [0.5, 0.95]) * 1000
    return f"median {median:.0f} ms, p95 {p95:.0f} ms (n = {len(seconds)})"


def line(what: str, figure: str, target: str = "", is_met: bool = True) -> None:
    verdict = f"  [{target}: {'met' if is_met else 'MISSED'}]" if target else ""
    print(f"  {what}: {figure}{verdict}", flush=True)
