"""Adam on a schedule, over dense and sparse parameters alike."""

from typing import Any

import torch
from torch import nn

from .stage import Stage

_WARM_UP = 0.03
_PLATEAU_PATIENCE = 4
_PLATEAU_THRESHOLD = 1e-3


class Optimiser:
    """Updates a stage's network. The rate follows from the step and the scores so far."""

    def __init__(self, stage: Stage) -> None:
        self._stage, schedule = stage, stage.schedule
        modules = stage.network.modules()
        sparse = [m.weight for m in modules if isinstance(m, nn.EmbeddingBag) and m.sparse]
        dense = [p for p in stage.network.parameters() if all(p is not s for s in sparse)]
        self._parts: list[torch.optim.Optimizer] = []
        if sparse:
            self._parts.append(torch.optim.SparseAdam(sparse, eps=schedule.epsilon))
        if dense:
            self._parts.append(
                torch.optim.AdamW(
                    dense, eps=schedule.epsilon, weight_decay=schedule.weight_decay, fused=True
                )
            )

    def update(self, step: int, scores: list[float]) -> None:
        rate = self._stage.schedule.learning_rate * self._rate_factor(step, scores)
        for part in self._parts:
            part.param_groups[0]["lr"] = rate
            part.step()
            part.zero_grad()

    def state(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def restore(self, state: list[dict[str, Any]]) -> None:
        """Only the moments are read, since another device may have had the other kind of Adam."""
        moments = (
            saved["state"].get(number)
            for saved in state
            for number in saved["param_groups"][0]["params"]
        )
        for part in self._parts:
            groups = part.state_dict()["param_groups"]
            ours = zip(groups[0]["params"], moments, strict=False)
            restored = {n: saved | {"step": int(saved["step"])} for n, saved in ours if saved}
            part.load_state_dict({"state": restored, "param_groups": groups})

    def _rate_factor(self, step: int, scores: list[float]) -> float:
        match self._stage.schedule.decay:
            case "constant":
                return 1.0
            case "linear":
                done = (step + 0.5) / self._stage.n_steps
                return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            case "plateau":
                return 0.5 ** _count_plateaus(scores)


def _count_plateaus(scores: list[float]) -> int:
    best, waited, plateaus = float("-inf"), 0, 0
    for score in scores:
        best, waited = (score, 0) if score > best + _PLATEAU_THRESHOLD else (best, waited + 1)
        if waited > _PLATEAU_PATIENCE:
            waited, plateaus = 0, plateaus + 1
    return plateaus
