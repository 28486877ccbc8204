"""The training loop: batches of similar size, Muon and AdamW, and a checkpoint to resume from."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ralign.errors import ModelError
from ralign.files import replace_file
from ralign.nn.device import has_fast_bfloat16
from ralign.nn.storage import CARD
from ralign.progress import Progress
from ralign.train.muon import Muon
from ralign.train.schedule import Schedule

WORK_FOLDER = "unfinished"

_BATCHES_PER_BUCKET = 40
_SECONDS_PER_CHECKPOINT = 120
_DECAY_SHARE = 0.7


def loss_in(report: str) -> float | None:
    """The running loss that a report of progress gives, if any."""
    _, found, loss = report.partition(", loss ")
    return float(loss) if found else None


def work_folder(output: Path) -> Path:
    """Where a run keeps its checkpoints until it ends. A finished model is never overwritten."""
    work = output / WORK_FOLDER
    if output.is_file() or ((output / CARD).exists() and not work.exists()):
        raise ModelError(f"{output} already holds a model or a file. Choose another output folder.")
    return work


class Loop:
    """Fits a network. `identity` names the data and settings, so that no other run's checkpoint is resumed."""

    def __init__(self, network: nn.Module, schedule: Schedule, checkpoint: Path, identity: str) -> None:
        self.network, self.schedule, self.checkpoint, self.identity = network, schedule, checkpoint, identity
        self.device = next(network.parameters()).device
        self.bfloat16 = has_fast_bfloat16(self.device)
        self.step, self.seconds = 0, 0.0
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for name, weight in network.named_parameters():
            is_hidden = weight.ndim == 2 and not any(part in name for part in ("embedding", "head", "score"))
            (matrices if is_hidden else others).append(weight)
        rate = schedule.learning_rate
        self.optimisers = [
            Muon(matrices, rate, schedule.weight_decay, torch.bfloat16 if self.bfloat16 else torch.float32),
            torch.optim.AdamW(others, rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]
        if checkpoint.exists():
            self._resume()

    def passes(
        self, sizes: NDArray[np.int64], loss_of: Callable[[NDArray[np.int64]], Tensor], progress: Progress
    ) -> Iterator[int]:
        """Train on examples of these sizes, and yield the number of each pass as it ends."""
        steps_per_pass = math.ceil(len(sizes) / self.schedule.batch_size)
        total = steps_per_pass * self.schedule.passes
        saved = clock = time.monotonic()
        running_loss, smoothing = math.nan, max(0.01, min(30 / total, 1))
        # A run stopped at the end of a pass yields that pass again, since its model may not have been saved.
        for number in range(max(self.step - 1, 0) // steps_per_pass, self.schedule.passes):
            self.network.train()
            for rows in self._batches(sizes, number)[self.step - number * steps_per_pass :]:
                loss = self._update(loss_of, rows, total)
                running_loss = loss if math.isnan(running_loss) else running_loss + smoothing * (loss - running_loss)
                self.seconds += time.monotonic() - clock
                clock = time.monotonic()
                if clock - saved > _SECONDS_PER_CHECKPOINT:
                    self._save()
                    saved = clock
                progress(f"Training: pass {number + 1}, loss {running_loss:.3f}", self.step, total)
            self._save()
            self.network.eval()
            yield number + 1
            clock = time.monotonic()

    def summary(self, passes_done: int) -> dict[str, str | int | float]:
        """For the model's card."""
        return {"passes done": passes_done, "minutes": round(self.seconds / 60, 1), "device": self.device.type}

    def _update(self, loss_of: Callable[[NDArray[np.int64]], Tensor], rows: NDArray[np.int64], total: int) -> float:
        warm_up = (self.step + 1) / max(1, min(200, total // 10))
        rate = self.schedule.learning_rate * min(1, warm_up, (total - self.step) / (total * _DECAY_SHARE))
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            loss = loss_of(rows)
        self.network.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.network.parameters(), 5.0)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self.step += 1
        return loss.item()

    def _batches(self, sizes: NDArray[np.int64], number: int) -> list[NDArray[np.int64]]:
        random = np.random.default_rng([self.schedule.seed, number])
        size = self.schedule.batch_size
        order = random.permutation(len(sizes))
        for start in range(0, len(order), size * _BATCHES_PER_BUCKET):
            bucket = order[start : start + size * _BATCHES_PER_BUCKET]
            bucket[:] = bucket[np.argsort(sizes[bucket], kind="stable")]
        return [order[start : start + size] for start in random.permutation(range(0, len(order), size))]

    def _save(self) -> None:
        state = {
            "identity": self.identity,
            "step": self.step,
            "seconds": self.seconds,
            "network": self.network.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }
        replace_file(self.checkpoint, lambda path: torch.save(state, path))

    def _resume(self) -> None:
        state = torch.load(self.checkpoint, map_location=self.device, weights_only=True)
        if state["identity"] != self.identity:
            raise ModelError(
                f"{self.checkpoint.parent} holds an unfinished run with other data or settings. "
                "Repeat its command to resume it, or choose another output folder."
            )
        self.step, self.seconds = state["step"], state["seconds"]
        self.network.load_state_dict(state["network"])
        for optimiser, stored in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(stored)
