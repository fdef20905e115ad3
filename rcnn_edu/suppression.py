"""Stage 6, non-maximum suppression (NMS): keep one box for each object.

The loop is Felzenszwalb's, with the inner loop vectorised as Malisiewicz showed.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rcnn_edu.boxes import Detections, as_boxes, as_scores, box_iou, check_iou_threshold


class Round(NamedTuple):
    """One round of NMS. Boxes are named by their index in the input."""

    winner: int  # the best box left, which is kept
    rivals: np.ndarray  # (R,) the rest of the queue, best first
    ious: np.ndarray  # (R,) each rival's IoU with the winner
    suppressed: np.ndarray  # (R,) True for each rival that goes


def nms_steps(
    boxes: ArrayLike, scores: ArrayLike, iou_threshold: float = 0.3, iou: Callable = box_iou
) -> Iterator[Round]:
    """Yield each round of greedy NMS on (N, 4) boxes of one class, with their (N,) scores."""
    boxes = as_boxes(boxes)
    scores = as_scores(scores, len(boxes))
    check_iou_threshold(iou_threshold)

    ious_with_first = iou_lookup(boxes, iou)
    queue = np.argsort(-scores, kind="stable")  # best first; a tie keeps the earlier box
    while len(queue):
        winner, rivals = int(queue[0]), queue[1:]
        ious = ious_with_first(queue)  # one winner against all its rivals, as one array
        suppressed = ious > iou_threshold  # an IoU equal to the threshold survives
        yield Round(winner, rivals, ious, suppressed)
        queue = rivals[~suppressed]


def iou_lookup(boxes: np.ndarray, iou: Callable, ahead: int = 12) -> Callable:
    """A function from a shrinking queue of indices (Q,) to its first box's IoUs (Q - 1,).

    NumPy takes little longer over a few rows than over one, so the next boxes in the queue, which
    are likely to win the next rounds, get theirs in the same call.
    """
    rows: dict[int, np.ndarray] = {}
    columns = np.empty(len(boxes), dtype=int)  # where each box is in those rows
    corners = boxes.T.copy()  # (4, N): NumPy is quickest when all the x1s lie side by side

    def ious_with_first(queue: np.ndarray) -> np.ndarray:
        nonlocal rows
        if (first := queue.item(0)) not in rows:
            waiting = corners.take(queue, axis=1).T
            table = np.asarray(iou(waiting[:ahead], waiting))
            rows = dict(zip(queue[:ahead].tolist(), table, strict=True))
            columns[queue] = np.arange(len(queue))
        return rows[first].take(columns.take(queue[1:]))

    return ious_with_first


def nms(
    boxes: ArrayLike, scores: ArrayLike, iou_threshold: float = 0.3, iou: Callable = box_iou
) -> np.ndarray:
    """The indices of the boxes that NMS keeps, best first."""
    rounds = nms_steps(boxes, scores, iou_threshold, iou)
    return np.array([step.winner for step in rounds], dtype=int)


def nms_by_class(
    candidates: Detections,
    iou_threshold: float = 0.3,
    score_threshold: float = -np.inf,
    nms: Callable = nms,
) -> np.ndarray:
    """Run NMS once a class, then keep scores of at least `score_threshold`: indices, best first."""
    check_iou_threshold(iou_threshold)
    if np.isnan(score_threshold):
        raise ValueError("score_threshold is NaN: give a number, or -inf to keep every score.")
    kept = np.zeros(len(candidates), dtype=bool)
    for label in np.unique(candidates.labels):  # a rider must not suppress the bicycle
        rows = np.flatnonzero(candidates.labels == label)
        winners = nms(candidates.boxes[rows], candidates.scores[rows], iou_threshold)
        kept[rows[np.asarray(winners, dtype=int)]] = True
    rows = np.flatnonzero(kept & (candidates.scores >= score_threshold))
    return rows[np.argsort(-candidates.scores[rows], kind="stable")]


def soft_nms(boxes: ArrayLike, scores: ArrayLike, sigma: float = 0.5) -> np.ndarray:
    """Soft-NMS (Bodla and others, 2017): lower each rival's score instead of removing it.

    Takes (N, 4) boxes and (N,) scores of 0 or more, and returns the (N,) lowered scores.
    """
    boxes = as_boxes(boxes)
    scores = as_scores(scores, len(boxes)).copy()
    if (scores < 0).any() or not sigma > 0:
        raise ValueError(
            "soft_nms needs sigma above 0 and scores of 0 or more, because shrinking a negative "
            "score would raise it. Pass SVM margins through a sigmoid first."
        )
    queue = np.arange(len(boxes))
    while len(queue):
        winner = queue[scores[queue].argmax()]  # scores change, so the order is found afresh
        queue = queue[queue != winner]
        scores[queue] *= np.exp(-(box_iou(boxes[[winner]], boxes[queue])[0] ** 2) / sigma)
    return scores
