"""Chooses settings and a recipe to suit a dataset's size and its objects."""

from dataclasses import replace
from typing import Any

import numpy as np

from rcnn_edu.boxes import best_match
from rcnn_edu.datasets import Dataset
from rcnn_edu.judging import seeded_sample
from rcnn_edu.proposals.windows import sliding_windows
from rcnn_edu.settings import RCNN, SPP, Recipe, Settings, check_choice
from rcnn_edu.training.photos import Photo, prepare_photos

MOST_WINDOWS = 4000  # a photo
# Recipe's defaults for the SVMs and the regressors are the paper's. With far fewer regions to learn
# from, weaker penalties did better on held-out photos, as did regressors that see worse boxes too.
RCNN_RECIPE = Recipe(
    learning_rate=3e-4,
    head_learning_rate=3e-3,
    svm_c=0.015,
    near_iou=0.3,
    ridge_penalty=300,
)


def plan_training(
    dataset: Dataset, model: str = "spp", kind: str | None = None, **choices: Any
) -> tuple[Settings, Recipe]:
    """What `rcnn-edu train` uses. `choices` are fields of Settings that are already decided."""
    check_choice("model", model, ("spp", "rcnn"))
    if model == "rcnn":
        steps = int(np.clip(len(dataset) // 2, 100, 1000))
        return replace(RCNN, **choices), replace(RCNN_RECIPE, kind=kind or "staged", steps=steps)

    settings = replace(SPP, **choices)
    if "proposals" not in choices:
        settings = widen_search(prepare_photos(seeded_sample(dataset, 200), settings), settings)
    steps = int(np.clip(3 * len(dataset), 800, 12_000))
    recipe = Recipe(kind or "joint", steps, batch_size=192, photos_per_batch=8)
    return settings, replace(recipe, learning_rate=1e-3, head_learning_rate=4e-3)


def uncovered(photos: list[Photo], settings: Settings, iou: float) -> tuple[np.ndarray, ...]:
    """For every object: whether no scored region covers it (G,), its class, and its size (G, 2)."""
    missed, sizes = [], []
    for photo in photos:
        windows = sliding_windows(photo.shape, settings.window_sizes)
        regions = np.vstack([photo.regions[: settings.proposals], windows])
        missed.append(best_match(photo.boxes, regions)[1] < iou)
        sizes.append((photo.boxes[:, 2:] - photo.boxes[:, :2]) / np.prod(photo.shape[:2]) ** 0.5)
    labels = np.concatenate([photo.labels for photo in photos])
    return np.concatenate(missed), labels, np.vstack(sizes)


def recall(photos: list[Photo], settings: Settings, iou: float = 0.6) -> float:
    """The share of objects that some scored region covers, averaged over classes."""
    missed, labels, _ = uncovered(photos, settings, iou)
    return 1 - float(np.mean([missed[labels == label].mean() for label in np.unique(labels)]))


def widen_search(photos: list[Photo], settings: Settings) -> Settings:
    """Score more regions, if over a tenth of the objects have none: those are lost for good.

    First come more proposals, then sliding windows of the size of each class's missed objects.
    Each is taken only if it brings another 1% of the objects within regression's reach, IoU 0.6.
    """
    if not any(len(photo.labels) for photo in photos):
        return settings
    most = max(np.bincount(photo.labels, minlength=1).max() for photo in photos)
    settings = replace(settings, candidates=max(settings.candidates, 25 * int(most)))
    if recall(photos, settings, iou=0.5) >= 0.9:
        return settings
    missed, labels, sizes = uncovered(photos, replace(settings, proposals=2000), iou=0.6)
    worst_first = sorted(set(labels[missed]), key=lambda label: -missed[labels == label].mean())
    typical = [np.median(sizes[missed & (labels == label)], axis=0) for label in worst_first]

    changes: list[Any] = [1000, 2000, *(tuple(size.round(4).tolist()) for size in typical)]
    for change in changes:
        if (before := recall(photos, settings)) >= 0.98:
            break
        if isinstance(change, int):
            wider = replace(settings, proposals=change)
        else:
            wider = replace(settings, window_sizes=(*settings.window_sizes, change))
        # A window steps by a quarter of its size, so there are 16 for each time it fits the photo.
        windows = sum(16 / max(width * height, 1e-9) for width, height in wider.window_sizes)
        if windows <= MOST_WINDOWS and recall(photos, wider) >= before + 0.01:
            settings = wider
    return settings
