"""Boxes and their overlap.

A box is `x1, y1, x2, y2`, counted from 0 along the *edges* of pixels, so its width is `x2 - x1`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def as_boxes(boxes: ArrayLike, name: str = "boxes") -> np.ndarray:
    """Return `boxes` as a float64 (N, 4) array, or say what is wrong with the argument `name`."""
    array = np.asarray(boxes, dtype=np.float64)  # small integer types would overflow in an area
    if array.shape == (0,):
        return array.reshape(0, 4)
    if array.ndim != 2 or array.shape[1] != 4:
        raise ValueError(
            f"{name} has shape {array.shape}: pass (N, 4) rows of x1, y1, x2, y2. "
            "A single box is [[x1, y1, x2, y2]]."
        )
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or infinity: every corner must be a finite number.")
    return array


def check_iou_threshold(threshold: float, name: str = "iou_threshold") -> None:
    """Refuse a threshold that no IoU could be compared with."""
    if not 0 <= threshold <= 1:
        raise ValueError(f"{name} is {threshold}: an IoU is a fraction, so choose from 0 to 1.")


def box_area(boxes: np.ndarray) -> np.ndarray:
    """(N, 4) boxes to (N,) areas."""
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def box_iou(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """Intersection over union of every box in `a` (N, 4) with every box in `b` (M, 4): (N, M)."""
    a, b = as_boxes(a, "a"), as_boxes(b, "b")
    left = np.maximum(a[:, None, 0], b[:, 0])  # (N, 1) against (M,) gives (N, M)
    top = np.maximum(a[:, None, 1], b[:, 1])
    right = np.minimum(a[:, None, 2], b[:, 2])
    bottom = np.minimum(a[:, None, 3], b[:, 3])
    intersection = np.maximum(right - left, 0) * np.maximum(bottom - top, 0)
    union = box_area(a)[:, None] + box_area(b) - intersection
    return intersection / np.maximum(union, 1e-300)  # so two empty boxes have an IoU of 0


def best_match(boxes: ArrayLike, true_boxes: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """For each box, the true box that it overlaps most: (N,) indices and (N,) IoUs.

    With no true boxes, every IoU is 0 and the indices mean nothing.
    """
    ious = box_iou(boxes, true_boxes)
    if ious.shape[1] == 0:
        return np.zeros(len(ious), dtype=int), np.zeros(len(ious))
    return ious.argmax(axis=1), ious.max(axis=1)


def centres_and_sizes(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, 4) boxes to (N, 2) centres `x, y` and (N, 2) sizes `width, height`."""
    return (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]


def boxes_around(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(N, 2) centres and (N, 2) sizes to (N, 4) boxes."""
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], axis=-1)


def clip_boxes(boxes: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """Cut (N, 4) boxes down to a photo whose `shape` is (H, W, ...)."""
    height, width = shape[:2]
    return np.clip(as_boxes(boxes), 0, [width, height, width, height])


def scale_boxes(boxes: ArrayLike, shape: tuple[int, ...], new_shape: tuple[int, ...]) -> np.ndarray:
    """Where (N, 4) boxes land when their photo is resized from `shape` to `new_shape`."""
    # Multiplying first keeps the photo's own edge exact.
    return as_boxes(boxes) * np.tile(new_shape[1::-1], 2) / np.tile(shape[1::-1], 2)


def flip_boxes(boxes: ArrayLike, width: float) -> np.ndarray:
    """Where (N, 4) boxes land when a photo of this `width` is mirrored left to right."""
    x1, y1, x2, y2 = as_boxes(boxes).T
    return np.column_stack([width - x2, y1, width - x1, y2])


@dataclass(frozen=True, eq=False)
class Detections:
    """What a detector found. Select from it as from an array: `found[found.scores > 0]`."""

    boxes: np.ndarray  # (N, 4)
    scores: np.ndarray  # (N,), higher is surer
    labels: np.ndarray  # (N,), indices into the detector's `classes`

    def __post_init__(self) -> None:
        object.__setattr__(self, "boxes", as_boxes(self.boxes))
        object.__setattr__(self, "scores", as_scores(self.scores, len(self.boxes)))
        object.__setattr__(self, "labels", np.asarray(self.labels, dtype=int))
        if self.labels.shape != self.scores.shape:
            raise ValueError(f"labels has shape {self.labels.shape}: give one label for each box.")

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, selection: Any) -> "Detections":
        rows = np.atleast_1d(np.arange(len(self))[selection])
        return Detections(self.boxes[rows], self.scores[rows], self.labels[rows])

    @staticmethod
    def join(parts: Sequence["Detections"]) -> "Detections":
        """Several sets of detections as one."""
        columns = zip(*((part.boxes, part.scores, part.labels) for part in parts), strict=True)
        return Detections(*map(np.concatenate, columns))


def as_scores(scores: ArrayLike, count: int) -> np.ndarray:
    """Return `scores` as a float64 (count,) array, or say what is wrong with them."""
    array = np.asarray(scores, dtype=np.float64)
    if array.shape != (count,):
        raise ValueError(f"scores has shape {array.shape}: give one for each of {count} boxes.")
    if np.isnan(array).any():
        raise ValueError("scores holds NaN, which cannot be ranked: drop or mend those boxes.")
    return array
