"""Runs pip with the pinned versions, and with the smallest torch that suits the machine.

Usage: python deploy/install.py [--torch auto|cpu|cuda] [PIP ARGUMENTS]
With no arguments for pip, it installs Winnow's dependencies alone.

pip cannot choose between torch's builds itself, and its default on Linux brings 2.7 GB of CUDA.
This file must also parse on the old Pythons that it turns away.
"""

import argparse
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = (3, 11), (3, 14)
OLDEST_GLIBC = (2, 28)
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
# What the pinned CUDA build needs.
OLDEST_CAPABILITY, OLDEST_DRIVER = (7, 5), (580,)


def unsupported() -> str:
    """Why Winnow cannot run here, or nothing."""
    if not PYTHONS[0] <= sys.version_info[:2] <= PYTHONS[1]:
        return (
            f"Winnow needs Python 3.11 to 3.14, and this is {platform.python_version()}. "
            "Name another: make PYTHON=python3.12"
        )
    if platform.system() != "Linux" or platform.machine() not in ("x86_64", "aarch64"):
        here = f"{platform.system()} on {platform.machine()}"
        return f"Winnow needs Linux on x86-64 or ARM64, and this is {here}. Use Docker."
    library, version = platform.libc_ver()
    if library != "glibc" or _numbers(version) < OLDEST_GLIBC:
        return "Winnow needs glibc 2.28 or newer, as in Debian 10 or Ubuntu 20.04. Use Docker."
    return ""


def has_usable_gpu() -> bool:
    query = ["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    try:
        cards = [line.split(",") for line in subprocess.check_output(query, text=True).splitlines()]
        return any(
            _numbers(capability) >= OLDEST_CAPABILITY and _numbers(driver) >= OLDEST_DRIVER
            for capability, driver in cards
        )
    except (OSError, ValueError, subprocess.CalledProcessError):
        return False


def install(torch: str, requirements: "list[str]") -> int:
    wants_cpu = torch == "cpu" or (torch == "auto" and not has_usable_gpu())
    cpu_build = ["--no-deps", "--retries=1", "--timeout=20", f"--index-url={CPU_INDEX}", "torch"]
    if wants_cpu and _pip(cpu_build):
        print("PyTorch's index is out of reach, so torch comes from pip's own.", file=sys.stderr)
    return _pip(requirements or _dependencies())


def _dependencies() -> "list[str]":
    import tomllib

    return list(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])


def _pip(arguments: "list[str]") -> int:
    command = [sys.executable, "-m", "pip", "install", "-c", str(ROOT / "constraints.txt")]
    # Standard input and output belong to a piped demo.
    return subprocess.call([*command, *arguments], stdin=subprocess.DEVNULL, stdout=sys.stderr)


def _numbers(version: str) -> "tuple[int, ...]":
    return tuple(int(part) for part in version.split("."))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--check", action="store_true", help="only check that Winnow can run here")
    parser.add_argument("--torch", choices=["auto", "cpu", "cuda"], default="auto")
    options, for_pip = parser.parse_known_args()
    sys.exit(unsupported() or (0 if options.check else install(options.torch, for_pip)))
