"""Where the network runs, and in what precision."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from rcnn_edu.resources import thread_count

if torch.get_num_threads() > thread_count():  # torch and NumPy count the whole server's CPUs
    torch.set_num_threads(thread_count())
    threadpool_limits(thread_count())


def device() -> torch.device:
    """The GPU when there is one."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def precision() -> torch.dtype:
    """bfloat16 where the chip has it, being twice as fast there and far slower elsewhere.

    RCNN_EDU_PRECISION, set to float32 or bfloat16, overrides the choice.
    """
    if chosen := os.environ.get("RCNN_EDU_PRECISION"):
        if chosen not in ("float32", "bfloat16"):
            raise ValueError(f"RCNN_EDU_PRECISION is {chosen!r}: set it to float32 or bfloat16.")
        return getattr(torch, chosen)
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


def mixed_precision() -> torch.autocast:
    """A context in which layers compute in `precision()`, while their weights stay float32."""
    return torch.autocast(device().type, torch.bfloat16, enabled=precision() == torch.bfloat16)


@contextmanager
def on_every_core(function: Callable[[np.ndarray], torch.Tensor]) -> Iterator[Callable]:
    """A faster `function`, from (N, ...) crops to (N, D) rows, for when no gradient is needed.

    A CPU does best when each core takes a few crops of its own through the whole network: they
    stay in that core's cache, and no core waits for another after every layer.
    """

    def run(crops: np.ndarray) -> torch.Tensor:
        with torch.no_grad(), mixed_precision():  # each thread has its own such settings
            return function(crops)

    def share_out(crops: np.ndarray) -> torch.Tensor:
        few = 2 if precision() == torch.float32 else 8  # bfloat16 converts the weights each time
        return torch.cat(list(pool.map(run, np.split(crops, range(few, len(crops), few)))))

    cores = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            yield share_out if device().type == "cpu" else run
    finally:
        torch.set_num_threads(cores)
