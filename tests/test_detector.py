from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch
from safetensors import safe_open

from rcnn_edu.boxes import box_iou, clip_boxes
from rcnn_edu.datasets import VOC_CLASSES, load_dataset, load_photo
from rcnn_edu.detector import load_detector
from rcnn_edu.features import extract_features
from rcnn_edu.images import resize, shrink
from rcnn_edu.judging import evaluate_detector
from rcnn_edu.regression import decode_offsets
from rcnn_edu.resources import DATA
from rcnn_edu.settings import RCNN
from rcnn_edu.training.photos import prepare_photo
from rcnn_edu.training.validation import cached_traces


@pytest.fixture(scope="module", params=["rcnn", "spp"])
def detector(request):
    return load_detector(request.param, proposals=40)


def test_finds_the_motorbike_at_any_resolution(detector):
    sample = next(sample for sample in load_dataset("photos") if sample.name == "motorbike")
    true_box = sample.boxes[sample.labels == VOC_CLASSES.index("motorbike")]
    for scale in (1, 5):
        image = resize(sample.image, *(scale * side for side in sample.shape))
        best = detector.detect(image)[0]
        assert detector.classes[best.labels[0]] == "motorbike"
        assert box_iou(best.boxes, true_box * scale) > 0.6


def test_keeps_its_accuracy_on_voc(detector, shared):
    photos = load_dataset(shared / "data" / "VOCdevkit", "test")[:60]
    floor = 0.45 if detector.settings.regions == "warp" else 0.6
    assert evaluate_detector(detector, photos).mean_ap() > floor


def test_each_candidate_is_its_proposal_moved_by_its_own_class(detector):
    image = load_photo("cat")
    trace = detector.trace(image)
    rows, labels = trace.sources, trace.candidates.labels
    moved = decode_offsets(trace.proposals[rows], trace.offsets[rows, labels])
    np.testing.assert_allclose(trace.candidates.boxes, clip_boxes(moved, image.shape))
    scores = trace.features.fc7 @ detector.svms.weights + detector.svms.biases
    np.testing.assert_allclose(trace.candidates.scores, scores[rows, labels])
    assert len(detector.detect(image, -np.inf, 1)) == len(rows) > len(detector.detect(image)) > 0


@pytest.mark.parametrize("shape", [(1, 1), (16, 16), (40, 9000), (3000, 2)])
def test_odd_shapes(detector, shape):
    found = detector.detect(resize(load_photo("cat"), *shape), -np.inf)
    assert len(found) and np.array_equal(clip_boxes(found.boxes, shape), found.boxes)


def test_either_search_drives_it(detector):
    other = replace(
        detector, settings=replace(detector.settings, proposal_method="selectivesearch")
    )
    assert detector.classes[other.detect(load_photo("cat")[::2, ::2], -np.inf).labels[0]] == "cat"


def test_each_swappable_function_is_really_used():
    detector, image = load_detector("rcnn", proposals=8), load_photo("cat")
    usual = detector.detect(image, -np.inf)
    for swap in (
        {"iou": lambda a, b: np.zeros((len(a), len(b)))},
        {"warp": lambda image, boxes, size, padding: np.zeros((len(boxes), size, size, 3), "u1")},
        {"decode": lambda proposals, offsets: proposals},
        {"nms": lambda boxes, scores, iou_threshold: [len(boxes) - 1]},
    ):
        assert not np.array_equal(
            replace(detector, **swap).detect(image, -np.inf).boxes, usual.boxes
        )


def test_all_2000_proposals():
    detector = load_detector("rcnn", 2000)
    rows = 2000 + detector.settings.second_looks
    assert detector.trace(load_photo("motorbike")).scores.shape == (rows, 20)


def with_second_looks(detector, count):
    return replace(detector, settings=replace(detector.settings, second_looks=count))


def test_second_looks_score_the_best_detections_where_they_now_are(detector):
    image = shrink(load_photo("motorbike"))
    first = with_second_looks(detector, 0).detect(image, -np.inf)
    trace = with_second_looks(detector, 3).trace(image)
    np.testing.assert_allclose(trace.proposals[40:], first.boxes[:3], atol=1e-3)
    afresh = extract_features(detector.network, image, first.boxes[:3], detector.settings)
    np.testing.assert_allclose(trace.scores[40:], detector.svms.scores(afresh.fc7), atol=0.02)


def test_trainings_cache_takes_the_same_second_looks():
    detector = load_detector("rcnn", proposals=8)
    sample = next(sample for sample in load_dataset("photos") if sample.name == "motorbike")
    (cached,) = cached_traces(detector, [prepare_photo(sample, detector.settings)])
    direct = detector.trace(sample.image)
    assert len(direct.proposals) > 8
    np.testing.assert_allclose(cached.proposals, direct.proposals, atol=0.5)
    np.testing.assert_allclose(cached.scores[:8], direct.scores[:8], atol=0.02)


def test_the_shipped_rcnn_has_the_settings_that_train_uses():
    assert load_detector("rcnn").settings == RCNN
    with pytest.raises(ValueError, match="second_looks is -1"):
        replace(RCNN, second_looks=-1)


def test_loading_leaves_the_students_random_numbers_alone():
    before = torch.get_rng_state()
    load_detector("rcnn")
    assert torch.equal(torch.get_rng_state(), before)


def test_bad_files_are_named(tmp_path):
    shipped = DATA / "spp.safetensors"
    with safe_open(shipped, "numpy") as file:
        metadata = file.metadata()
    tensors = safetensors.numpy.load_file(shipped)
    fewer = {name: tensor for name, tensor in tensors.items() if name != "fc7.bias"}
    for content, cause in [
        (b"", "empty"),
        (shipped.read_bytes()[:-9], "cut short"),
        (safetensors.numpy.save({"x": np.ones(1)}), "not a detector"),
        (safetensors.numpy.save(fewer, metadata), "fc7.bias"),
        (safetensors.numpy.save(tensors, {**metadata, "format_version": "2"}), "upgrade"),
    ]:
        (tmp_path / "mine").write_bytes(content)
        with pytest.raises(ValueError, match=f"mine.*{cause}"):
            load_detector(tmp_path / "mine")
    with pytest.raises(FileNotFoundError, match="rcnn or spp"):
        load_detector("yolo")


def test_data_stays_small():
    assert sum(path.stat().st_size for path in DATA.rglob("*")) < 50e6
