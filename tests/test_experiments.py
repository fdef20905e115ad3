import json

import numpy as np
import pytest

from rcnn_edu.datasets import load_dataset
from rcnn_edu.evaluation import proposal_quality
from rcnn_edu.experiments import load_results
from rcnn_edu.experiments.bench import Sizes
from rcnn_edu.experiments.ranker import fit_ranker
from rcnn_edu.experiments.running import EXPERIMENTS, run
from rcnn_edu.proposals import propose, ranking


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_has_stored_results(name):
    results = load_results(name)
    assert results.rows and results.settings
    assert all(len(row) == len(results.columns) for row in results.rows)


def test_the_command_adds_tables_one_at_a_time(shared, tmp_path):
    sizes = Sizes(
        scorer_train=8, scorer_negatives=120, medium_test=3, small_train=8, small_test=3, timed=1
    )
    for names in (["nms"], ["softmax", "pooling"]):
        run(names, str(shared / "data" / "VOCdevkit"), tmp_path / "results.json", sizes)
    stored = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    assert set(stored) == {"nms", "negative_iou", "positives", "softmax", "mining", "pooling"}
    by_threshold = {row[0]: row[1] for row in stored["nms"]["rows"]}
    assert by_threshold[0.3] > 0 and stored["nms"]["settings"]["medium_test"] == 3


def test_a_refitted_ranker_puts_objects_first(monkeypatch):
    scenes = load_dataset("practice", "train")
    weights = {name: np.array(part) for name, part in json.loads(fit_ranker(scenes[:20])).items()}
    monkeypatch.setattr(ranking, "ranker", lambda: weights)
    boxes = [propose(scene.image) for scene in scenes[20:30]]
    first, last = ([found[part] for found in boxes] for part in (slice(100), slice(-100, None)))
    assert (
        proposal_quality(first, scenes[20:30])[0] > proposal_quality(last, scenes[20:30])[0] + 0.3
    )
