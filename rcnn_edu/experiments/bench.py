"""The photos that the experiments share, and the steps that they all take."""

import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rcnn_edu.datasets import Dataset, hold_out, load_dataset
from rcnn_edu.detector import Detector, load_detector
from rcnn_edu.judging import seeded_sample
from rcnn_edu.regression import Regressors
from rcnn_edu.settings import Settings
from rcnn_edu.training.photos import Photo, prepare_photos
from rcnn_edu.training.planning import RCNN_RECIPE
from rcnn_edu.training.validation import validate


@dataclass(frozen=True)
class Sizes:
    """How many photos each kind of experiment uses. A smaller sample is part of a larger one."""

    rcnn_test: int = 1000  # the headline figure of "rcnn"; that of "spp" uses all the photos
    scorer_train: int = 5000  # experiments on the shipped networks, whose features are at hand
    medium_train: int = 800
    medium_test: int = 400
    small_train: int = 150  # experiments that send every crop through another network
    small_test: int = 120
    small_proposals: int = 32
    small_steps: int = 100
    steps: int = 1000  # for each recipe, where two are compared
    timed: int = 3
    scorer_negatives: int = RCNN_RECIPE.negatives  # regions, from all of `scorer_train`


@dataclass
class Bench:
    """A VOC-style dataset with trainval and test splits, and the two shipped detectors."""

    source: str
    sizes: Sizes = Sizes()

    @cached_property
    def trainval(self) -> Dataset:
        return load_dataset(self.source, "trainval")

    @cached_property
    def test(self) -> Dataset:
        return load_dataset(self.source, "test")

    @cached_property
    def rcnn(self) -> Detector:
        return load_detector("rcnn")

    @cached_property
    def spp(self) -> Detector:
        return load_detector("spp")

    def training_photos(self, count: int) -> list[Photo]:
        return prepare_photos(seeded_sample(self.trainval, count), Settings())

    def rcnn_training_photos(self) -> list[Photo]:
        """Those that "rcnn" learned from, so that its training's cache serves here too."""
        training, _ = hold_out(self.trainval, 0.04)
        return prepare_photos(training[: self.sizes.scorer_train], Settings())

    def test_photos(self, count: int, method: str = "fast") -> list[Photo]:
        return prepare_photos(seeded_sample(self.test, count), Settings(proposal_method=method))

    def seconds(self, detector: Detector) -> float:
        """CPU time that `detect` takes for a photo, with nothing cached."""
        images = [sample.image for sample in seeded_sample(self.test, self.sizes.timed)]
        with_settings(detector, proposals=8).detect(images[0])  # the first call also sets up
        start = time.process_time()
        for image in images:
            detector.detect(image)
        return round((time.process_time() - start) / len(images), 2)


def with_settings(detector: Detector, **changes: object) -> Detector:
    return replace(detector, settings=replace(detector.settings, **changes))  # type: ignore[arg-type]


def no_regression(width: int, class_count: int) -> Regressors:
    """Regressors that leave every box where it is."""
    weights = np.zeros((width, class_count, 4), np.float32)
    return Regressors(weights, weights[0])


def without_regression(detector: Detector) -> Detector:
    """A detector that moves no box, and so has none to look at again."""
    still = no_regression(*detector.regressors.weights.shape[:2])
    return replace(with_settings(detector, second_looks=0), regressors=still)


def percent(fraction: float) -> float:
    return round(100 * fraction, 1)


def mean_ap(detector: Detector, photos: list[Photo]) -> float:
    return percent(validate(detector, photos).mean_ap())
