"""Time and peak memory of `winnow evaluate`, with embeddings cached.

python -m benchmarks.speed.evaluation_cost FOLDER [OPTION...]
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.support.common import CachedEncoder
from benchmarks.support.report import hardware
from winnow.ingest.dataset import read_dataset
from winnow.services.eval_datasets import embedded_dataset


def main(folder: str, *options: str) -> None:
    embedded_dataset(read_dataset(Path(folder)), CachedEncoder().documents)
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "winnow", "evaluate", folder, *options], check=True)
    seconds = time.perf_counter() - start
    peak_kib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"{seconds:.0f} s, {peak_kib / 2**20:.2f} GiB at the peak; {hardware()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
