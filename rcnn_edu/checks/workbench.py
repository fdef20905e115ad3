"""Runs a student's own stage inside the real detector, beside the package's."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rcnn_edu import views
from rcnn_edu.boxes import Detections, box_iou
from rcnn_edu.checks.answers import read_answer
from rcnn_edu.checks.calling import Outcome, call
from rcnn_edu.checks.marking import note_on

if TYPE_CHECKING:  # it loads torch, which most sheets do without
    from rcnn_edu.detector import Detector

ARGUMENTS = {
    "iou": ("a", "b"),
    "warp": ("image", "boxes", "size", "padding"),
    "decode": ("proposals", "offsets"),
    "nms": ("boxes", "scores", "iou_threshold"),
}
SHOWN = 5  # how many of the best detections are drawn, whatever their scores


class StageFailed(Exception):
    """Carries the `Outcome` of a student's function out of the detector."""


class Workbench:
    """A detector and a photo. The package's own run is made once, and kept as `trace`."""

    def __init__(self, detector: "Detector", photo: np.ndarray) -> None:
        self.detector, self.photo, self.trace = detector, photo, detector.trace(photo)

    def detect(self, **stages: Callable) -> Detections:
        """All that survives NMS, best first, with these stages in place of the package's."""
        if unknown := set(stages) - set(ARGUMENTS):
            raise ValueError(f"There is no stage {unknown.pop()!r}: swap {', '.join(ARGUMENTS)}.")
        guarded: Any = {name: partial(run_stage, name, stage) for name, stage in stages.items()}
        detector = replace(self.detector, **guarded)
        if "warp" in stages:
            trace = detector.trace(self.photo)
        else:  # score the same regions again, and spare the student the CNN's wait
            trace = detector.score(self.trace.proposals, self.trace.features, self.photo.shape)
        return trace.candidates[detector.suppress(trace.candidates, -np.inf)]

    def compare(self, **stages: Callable) -> Any:
        """Draw both sets of detections, as in `compare(nms=my_nms)`, or say what went wrong."""
        try:
            yours = self.detect(**stages)
        except StageFailed as failure:
            views.display_feedback(note_on(failure.args[0], "Your code in the detector"))
            return None
        theirs = self.detect()
        panels = {"The package's": theirs, f"With this {' and '.join(stages)}": yours}
        return views.show_side_by_side(
            self.photo, panels, self.detector.classes, SHOWN, verdict(yours, theirs)
        )


def run_stage(name: str, function: Callable, *arguments: Any) -> np.ndarray:
    """Call a student's stage, and give its answer the shape and dtype that the detector needs."""
    named = dict(zip(ARGUMENTS[name], arguments, strict=True))
    outcome: Outcome = call(function, named, partial(read_stage, name, named), seconds=5)
    if outcome.problem:
        raise StageFailed(outcome)
    return outcome.answer


def read_stage(name: str, given: dict[str, Any], result: Any) -> np.ndarray:
    answer = np.asarray(read_answer(result), dtype=float)
    if not np.isfinite(answer).all():
        raise ValueError(f"your {name} returned NaN or infinity.")
    if name == "nms":
        if not np.isin(answer, range(len(given["boxes"]))).all():
            raise ValueError("your nms must return indices into `boxes`.")
        return answer.ravel().astype(int)
    if name == "warp":
        crops = shaped(answer, (len(given["boxes"]), given["size"], given["size"], 3))
        return crops.round().clip(0, 255).astype(np.uint8)
    if name == "decode":
        return shaped(answer, given["proposals"].shape)
    return shaped(answer, (len(given["a"]), len(given["b"])))


def shaped(answer: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    sides = tuple(side for side in shape if side != 1)
    if answer.squeeze().shape != sides and not (answer.size == 0 and 0 in shape):
        raise ValueError(f"your answer has shape {answer.shape}, and the detector needs {shape}.")
    return answer.reshape(shape)


def verdict(yours: Detections, theirs: Detections) -> str:
    """How the two sets of detections compare, in a line."""
    twins = (theirs.labels[:, None] == yours.labels) & (box_iou(theirs.boxes, yours.boxes) > 0.99)
    gaps = abs(theirs.scores[:, None] - yours.scores)
    if len(yours) == len(theirs) and (twins & (gaps < 0.001)).any(axis=1).all():
        return f"All {len(theirs)} detections are the same."
    shared = twins[:SHOWN, :SHOWN].any(axis=1).sum()
    return f"They differ. The right-hand side has {shared} of the package's best {SHOWN} boxes."
