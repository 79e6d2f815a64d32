"""Where torch runs, and in what precision."""

import logging
import warnings
from copy import deepcopy
from typing import TypeVar

import torch

from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

Module = TypeVar("Module", bound=torch.nn.Module)

_device: torch.device | None = None


def use_device(name: str) -> torch.device:
    """Sets the device of this process. `auto` takes a GPU if torch can run on it."""
    global _device
    wanted = torch.device("cuda" if name == "auto" else name)
    fault = cuda_fault(wanted) if wanted.type == "cuda" else None
    if fault and name != "auto":
        raise WinnowError(f"WINNOW_DEVICE is {name}, but {fault}")
    if fault and torch.cuda.device_count():
        log.warning("Running on the CPU, since %s", fault)
    _device = torch.device("cpu") if fault else wanted
    return _device


def best_device() -> torch.device:
    return _device or use_device("auto")


def cuda_fault(device: torch.device) -> str | None:
    """Why torch cannot use the card. It calls an old one available, until a kernel has to run."""
    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            return f"torch {torch.__version__} finds no GPU that it can use."
        try:
            torch.ones(1, device=device).add(1).item()
        except RuntimeError as error:
            cause = str(error).strip().partition("\n")[0]
            return f"torch {torch.__version__} cannot run on this GPU ({cause})."
    return None


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Where it is emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def has_int8(device: torch.device) -> bool:
    """Without these instructions, torch multiplies int8 matrices in a plain loop."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_vnni"))


def half_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def for_serving(module: Module) -> Module:
    """On a GPU, a copy in float16, which is as fast as bfloat16 and rounds eight times less."""
    return deepcopy(module).half() if next(module.parameters()).is_cuda else module
