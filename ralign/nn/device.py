"""Where networks run."""

import os

import torch

from ralign.errors import ModelError
from ralign.linear import CPU_HAS_BFLOAT16

SETTING = "RALIGN_DEVICE"


def devices() -> list[str]:
    """Those that this computer has, fastest first."""
    cuda = [f"cuda:{index}" for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0)]
    return ["cuda"] * bool(cuda) + cuda + ["mps"] * torch.backends.mps.is_available() + ["cpu"]


def choose_device(name: str | None = None) -> torch.device:
    """The device that `name` or else RALIGN_DEVICE asks for; by default CUDA, then Apple MPS, then the CPU."""
    present = devices()
    wanted = (name or os.environ.get(SETTING) or "auto").strip().lower()
    if wanted != "auto" and wanted not in present:
        raise ModelError(f'This computer has no device "{wanted}". Choose one of: auto, {", ".join(present)}.')
    return torch.device(present[0] if wanted == "auto" else wanted)


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and CPU_HAS_BFLOAT16
