"""The stages joined: a photo in, detections out."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rcnn_edu.boxes import Detections, box_area, box_iou, clip_boxes, scale_boxes
from rcnn_edu.features import Features, extract_features
from rcnn_edu.images import as_image, shrink
from rcnn_edu.network import Network
from rcnn_edu.proposals import propose
from rcnn_edu.proposals.windows import sliding_windows
from rcnn_edu.regression import Regressors, decode_offsets
from rcnn_edu.settings import Settings
from rcnn_edu.storage import read_detector, write_detector
from rcnn_edu.suppression import nms, nms_by_class
from rcnn_edu.svm import SVMs
from rcnn_edu.warping import warp


class Trace(NamedTuple):
    """What each stage made of one photo, with N proposals and C classes, in the photo's pixels."""

    proposals: np.ndarray  # (N, 4) the search's, then any sliding windows, then any second looks
    features: Features  # pool5, fc6 and fc7, each (N, D)
    scores: np.ndarray  # (N, C)
    offsets: np.ndarray  # (N, C, 4)
    candidates: Detections  # (K,) each class's best proposals, moved and clipped, before NMS
    sources: np.ndarray  # (K,) the proposal that each candidate came from


@dataclass(frozen=True, eq=False)
class Detector:
    """R-CNN or SPP-net, as `settings.regions` says.

    To run a function of your own in it: `dataclasses.replace(detector, nms=my_nms)`.
    """

    classes: tuple[str, ...]
    settings: Settings
    network: Network = field(repr=False)
    svms: SVMs = field(repr=False)
    regressors: Regressors = field(repr=False)
    iou: Callable = field(default=box_iou, repr=False)
    warp: Callable = field(default=warp, repr=False)
    decode: Callable = field(default=decode_offsets, repr=False)
    nms: Callable = field(default=nms, repr=False)

    def detect(
        self, image: np.ndarray, score_threshold: float = 0.0, iou_threshold: float = 0.3
    ) -> Detections:
        """The objects in an image, best first. A score is an SVM's margin: above 0 means yes."""
        candidates = self.trace(image).candidates
        return candidates[self.suppress(candidates, score_threshold, iou_threshold)]

    def trace(self, image: np.ndarray) -> Trace:
        """Run every stage before NMS, and keep what each one made."""
        image = as_image(image)
        small = shrink(image)  # a phone's photo has far more pixels than any stage can use

        def features_of(boxes: np.ndarray) -> Features:
            return extract_features(self.network, small, boxes, self.settings, self.warp)

        regions, features = self.look(find_regions(small, self.settings), features_of, small.shape)
        return self.score(scale_boxes(regions, small.shape, image.shape), features, image.shape)

    def look(
        self, regions: np.ndarray, features_of: Callable, shape: tuple[int, ...]
    ) -> tuple[np.ndarray, Features]:
        """The (N, 4) regions and their features, with a row more for each second look.

        A moved box keeps the score of the crop that it came from. With few proposals that crop
        often fits badly, so the best moved boxes are worth scoring where they now are.
        """
        features = features_of(regions)
        if not self.settings.second_looks:
            return regions, features
        moved = self.score(regions, features, shape).candidates
        best = moved.boxes[nms_by_class(moved)[: self.settings.second_looks]]
        layers = zip(features, features_of(best), strict=True)
        return np.vstack([regions, best]), Features(*map(np.vstack, layers))

    def score(self, proposals: np.ndarray, features: Features, shape: tuple[int, ...]) -> Trace:
        """Score (N, 4) proposals from their features, and move each class's best."""
        scores = self.svms.scores(getattr(features, self.settings.layer))  # (N, C)
        offsets = self.regressors.offsets(features.pool5)  # (N, C, 4)

        sources, labels = best_of_each_class(scores, self.settings.candidates)
        # A box is moved by the regressor of the class that it was scored for.
        moved = clip_boxes(self.decode(proposals[sources], offsets[sources, labels]), shape)
        candidates = Detections(moved, scores[sources, labels], labels)
        inside = box_area(moved) > 0
        return Trace(proposals, features, scores, offsets, candidates[inside], sources[inside])

    def suppress(
        self, candidates: Detections, score_threshold: float = 0.0, iou_threshold: float = 0.3
    ) -> np.ndarray:
        """The indices of the candidates that survive NMS and the score threshold, best first."""
        one_class = partial(nms, iou=self.iou) if self.nms is nms else self.nms
        return nms_by_class(candidates, iou_threshold, score_threshold, one_class)

    def save(self, path: str | Path) -> None:
        """Write a file that `load_detector` reads."""
        write_detector(path, self.classes, self.settings, self.network, self.svms, self.regressors)


def find_regions(image: np.ndarray, settings: Settings) -> np.ndarray:
    """The (N, 4) regions that a detector scores: proposals, then any sliding windows."""
    proposals = propose(image, settings.proposals, settings.proposal_method)
    return np.vstack([proposals, sliding_windows(image.shape, settings.window_sizes)])


def best_of_each_class(scores: np.ndarray, count: int = 100) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the `count` best scores in each column of (N, C) scores."""
    rows = np.argsort(-scores.T, axis=1, kind="stable")[:, :count]  # (C, count)
    return rows.ravel(), np.repeat(np.arange(len(rows)), rows.shape[1])


def load_detector(name_or_path: str | Path = "rcnn", proposals: int | None = None) -> Detector:
    """One of the course's detectors, "rcnn" or "spp", or a file that `Detector.save` wrote.

    `proposals` is how many it scores, in place of its own setting: more is slower and finds more.
    """
    classes, settings, network, svms, regressors = read_detector(name_or_path)
    if proposals is not None:
        settings = replace(settings, proposals=proposals)
    return Detector(classes, settings, network, svms, regressors)
