"""Judges a detector on held-out photos through training's cache, so that it too can resume."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from rcnn_edu.boxes import Detections, scale_boxes
from rcnn_edu.detector import Detector, Trace
from rcnn_edu.evaluation import Evaluation, evaluate_detections
from rcnn_edu.progress import progress
from rcnn_edu.training.heads import network_key, photo_features
from rcnn_edu.training.photos import Photo


def cached_traces(detector: Detector, photos: Sequence[Photo]) -> Iterator[Trace]:
    """What `detector.trace` gives for each photo, from cached proposals and features."""
    settings = detector.settings
    key = network_key(detector.network, settings)
    for photo in progress(photos, "Detecting"):
        regions = photo.scored_regions(settings.proposals)
        features_of = partial(photo_features, detector.network, key, photo, settings=settings)
        regions, features = detector.look(regions, features_of, photo.shape)
        shape = photo.sample.shape
        yield detector.score(scale_boxes(regions, photo.shape, shape), features, shape)


def judge_candidates(
    detector: Detector, candidates: Sequence[Detections], photos: Sequence[Photo], iou: float = 0.3
) -> Evaluation:
    """Run NMS on each photo's candidates, and judge the survivors."""
    detections = [found[detector.suppress(found, -np.inf, iou)] for found in candidates]
    return evaluate_detections(detections, [photo.sample for photo in photos], detector.classes)


def validate(detector: Detector, photos: Sequence[Photo]) -> Evaluation:
    """Judge a detector on photos from the dataset that it was trained for."""
    candidates = [trace.candidates for trace in cached_traces(detector, photos)]
    return judge_candidates(detector, candidates, photos)
