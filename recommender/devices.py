"""Where torch runs, and in what precision."""

from copy import deepcopy
from typing import TypeVar

import torch

Module = TypeVar("Module", bound=torch.nn.Module)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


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
