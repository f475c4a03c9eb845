"""The loop that trains either network, and resumes from its checkpoint."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

_RATE = 3e-3
_WARM_UP = 200
_COOLING = 0.6
"""The share of the steps over which the rate falls to nothing."""
_SAVE_EVERY = 500


def optimise(
    network: nn.Module,
    loss_at: Callable[[int, np.random.Generator], Tensor],
    steps: int,
    checkpoint: Path,
    report: Callable[[], str],
) -> None:
    """Each step has its own seed, so a run that was stopped draws the same lessons when it goes on."""
    network.to(memory_format=torch.channels_last)
    weights = [weight for weight in network.parameters() if weight.dim() == 4][1:-1]
    # Muon takes matrices, so it is given views of the kernels.
    matrices = [weight.data.permute(0, 2, 3, 1).view(len(weight), -1) for weight in weights]
    others = [weight for weight in network.parameters() if not any(weight is w for w in weights)]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.08, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0, fused=True),
    ]
    done, losses, began = 0, [], time.monotonic()
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip([network, *optimisers], states, strict=True):
            part.load_state_dict(state)
    for step in range(done, steps):
        torch.manual_seed(step)
        network.train().zero_grad()
        loss = loss_at(step, np.random.default_rng(step))
        loss.backward()
        losses.append(loss.item())
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        for matrix, weight in zip(matrices, weights, strict=True):
            matrix.grad = weight.grad.permute(0, 2, 3, 1).reshape(matrix.shape)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min(
                (step + 1) / _WARM_UP, 1, (1 - step / steps) / _COOLING
            )
            optimiser.step()
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == steps:
            unfinished = checkpoint.with_suffix(".part")
            torch.save([step + 1, *(part.state_dict() for part in [network, *optimisers])], unfinished)
            unfinished.replace(checkpoint)
            network.eval()
            print(
                f"step {step + 1}, {time.monotonic() - began:.0f} s, loss {np.mean(losses):.3f}, {report()}",
                flush=True,
            )
            losses.clear()
    network.eval()
