"""Experiments that keep the network of "rcnn", and train its scoring stage in other ways."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from rcnn_edu.experiments import Results
from rcnn_edu.experiments.bench import Bench, mean_ap, without_regression
from rcnn_edu.experiments.shipped import SIMPLE
from rcnn_edu.settings import Recipe
from rcnn_edu.svm import SVMs, norm_factor
from rcnn_edu.training.heads import Table, fit_svms, gather_table
from rcnn_edu.training.planning import RCNN_RECIPE


@dataclass
class Softmax:
    """Stands in for the SVMs: probabilities over the N + 1 classes, less the background's."""

    model: LogisticRegression
    class_count: int

    def scores(self, features: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(features), self.class_count + 1))
        scores[:, self.model.classes_] = self.model.predict_proba(features)
        return scores[:, :-1]


def fit_softmax(table: Table) -> Softmax:
    """A softmax on fc7, with fine-tuning's labels: positive from an IoU of 0.5."""
    class_count = table.overlaps.shape[1]
    labels = np.where(table.overlaps.max(axis=1) >= 0.5, table.overlaps.argmax(axis=1), class_count)
    model = LogisticRegression(C=0.01 * norm_factor(table.features) ** 2, max_iter=500, tol=1e-3)
    return Softmax(model.fit(table.features, labels), class_count)


def fit_unmined(table: Table, recipe: Recipe) -> SVMs:
    """SVMs that see only as many negatives as mining starts from, drawn at random."""
    rows = np.random.default_rng(0).permutation(len(table.features))[:2000]
    keep = table.is_positive.sum(axis=1) > 0
    overlaps = np.ones_like(table.overlaps)  # no negatives, but for those drawn
    overlaps[rows], keep[rows] = table.overlaps[rows], True
    drawn = table._replace(
        features=table.features[keep], is_positive=table.is_positive[keep], overlaps=overlaps[keep]
    )
    return fit_svms(drawn, recipe)


def scorers(bench: Bench) -> dict[str, Results]:
    rcnn, sizes = bench.rcnn, bench.sizes
    training, photos = (
        bench.rcnn_training_photos(),
        bench.test_photos(sizes.medium_test),
    )
    recipe = replace(RCNN_RECIPE, negatives=sizes.scorer_negatives)
    table = gather_table(rcnn.network, training, len(rcnn.classes), rcnn.settings, recipe)
    unmoved = without_regression(rcnn)

    def judge(scorer: SVMs | Softmax) -> float:
        return mean_ap(replace(unmoved, svms=scorer), photos)  # type: ignore[arg-type]

    paper = {0.0: 50.2, 0.1: None, 0.2: None, 0.3: 54.2, 0.4: None, 0.5: 49.2}
    by_iou = {iou: judge(fit_svms(table, replace(recipe, negative_iou=iou))) for iou in paper}
    method = (
        f"The network of rcnn, with scorers trained as its own were on {len(training):,} "
        f"trainval photos, and no box regression, on {len(photos)} seeded VOC2007 test photos."
    )
    drops = " The paper gives only the drops, 4 points at 0 and 5 at 0.5, taken here from its 54.2."
    refit = " Our softmax is refitted on fc7 with fine-tuning's labels."
    thresholds = [[iou, by_iou[iou], paper[iou]] for iou in paper]
    kinds = [["SVMs", by_iou[0.3], 54.2], ["softmax", judge(fit_softmax(table)), 50.9]]
    unmined = judge(fit_unmined(table, recipe))
    mining = [["2,000 random negatives", unmined, None], ["mining", by_iou[0.3], 54.2]]
    looser = judge(fit_svms(table, replace(recipe, positive_iou=0.6, positive_weight=0.5)))
    positives = [["true boxes only", by_iou[0.3], 54.2], ["also IoU above 0.6", looser, None]]
    retuned = " The second row has about four times the positives, so each weighs a quarter."
    return {
        "positives": Results("The SVMs' positives", SIMPLE, positives, method + retuned),
        "negative_iou": Results(
            "The SVMs' threshold for negatives", SIMPLE, thresholds, method + drops
        ),
        "softmax": Results("SVMs against a softmax", SIMPLE, kinds, method + refit),
        "mining": Results("With and without mining", SIMPLE, mining, method),
    }
