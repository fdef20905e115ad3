"""Each stage beside its peer, in one run, on the same seeded test photos."""

import os
from functools import partial

import cv2
import numpy as np
import timm
import torch
import torchvision
from measuring import header, row, timed

from rcnn_edu.backbones import MEAN, STD
from rcnn_edu.datasets import load_dataset
from rcnn_edu.detector import load_detector
from rcnn_edu.evaluation import proposal_quality
from rcnn_edu.features import extract_features
from rcnn_edu.hardware import precision
from rcnn_edu.judging import seeded_sample
from rcnn_edu.network import Network
from rcnn_edu.proposals import propose
from rcnn_edu.settings import Settings
from rcnn_edu.suppression import nms


def opencv_boxes(image):
    search = cv2.ximgproc.segmentation.createSelectiveSearchSegmentation()
    search.setBaseImage(np.ascontiguousarray(image[..., ::-1]))
    search.switchToSelectiveSearchFast()
    rects = np.array(search.process())
    return np.hstack([rects[:, :2], rects[:, :2] + rects[:, 2:]])


@torch.no_grad()
def plain_features(model, image, boxes):
    """cv2.resize, then float32 torchvision in batches of 64."""
    crops = [cv2.resize(image[y1:y2, x1:x2], (227, 227)) for x1, y1, x2, y2 in boxes.astype(int)]
    rows = []
    for start in range(0, len(crops), 64):
        batch = torch.from_numpy(np.stack(crops[start : start + 64])).permute(0, 3, 1, 2)
        rows.append(
            model(
                torchvision.transforms.functional.normalize(batch.float().contiguous(), MEAN, STD)
            )
        )
    return torch.cat(rows)


def textbook_nms(boxes, scores, threshold):
    left, top, right, bottom = boxes.T
    areas, order, kept = (right - left) * (bottom - top), np.argsort(-scores), []
    while len(order):
        best, rest = order[0], order[1:]
        kept.append(best)
        width = np.minimum(right[best], right[rest]) - np.maximum(left[best], left[rest])
        height = np.minimum(bottom[best], bottom[rest]) - np.maximum(top[best], top[rest])
        shared = np.maximum(width, 0) * np.maximum(height, 0)
        order = rest[shared / (areas[best] + areas[rest] - shared) <= threshold]
    return kept


def compare_proposals(samples, images):
    """Returns OpenCV's seconds a photo, and its boxes."""
    header("Search", "Seconds", "Boxes", "Recall", "MABO")
    for name, search, count in (
        ("ours", propose, len(images)),
        ("selectivesearch", lambda image: propose(image, method="selectivesearch"), 5),
        ("OpenCV, fast", opencv_boxes, len(images)),
    ):
        search(images[-1])
        seconds, boxes = timed(search, images[:count])
        quality = proposal_quality(boxes, samples[:count]) if count == len(images) else ("", "")
        row(name, seconds, round(np.mean([len(found) for found in boxes])), *quality)
    print()
    return seconds, boxes


def compare(work, ours, peer_name, peer):
    row(work, ours, peer_name, peer, f"{peer / ours:.1f}×")


def compare_nms(images):
    """The three take turns on each photo's boxes, so that a noisy moment costs them all alike."""
    rng, seconds = np.random.default_rng(0), []
    for boxes in map(propose, images):
        scores = rng.normal(size=len(boxes))
        calls = [
            partial(nms, boxes, scores),
            partial(textbook_nms, boxes, scores),
            partial(torchvision.ops.nms, torch.tensor(boxes), torch.tensor(scores)),
        ]
        times, kept = zip(*(timed(call, [0.3] * 5) for call in calls), strict=True)
        assert kept[0][0].tolist() == kept[1][0]
        seconds.append(times)
    ours, loop, compiled = np.mean(seconds, axis=0)
    compare("nms, 2,000 boxes", ours, "the textbook loop", loop)
    compare("nms, 2,000 boxes", ours, "torchvision", compiled)


def run(options):
    samples = seeded_sample(load_dataset(options.dataset, "test"), options.photos, seed=1)
    images = [sample.image for sample in samples]
    search_seconds, rects = compare_proposals(samples, images)
    header("Work", "Our seconds", "Peer", "Its seconds", "Ratio")

    compare_nms(images)

    model = torchvision.models.resnet18().eval()
    model.load_state_dict(timm.create_model("resnet18.tv_in1k", pretrained=True).state_dict())
    model.fc = torch.nn.Identity()
    plain_features(model, images[0], rects[0][:64])
    # The tutorials' pipeline on one photo: the one whose number of boxes is the median.
    typical = np.argsort([len(found) for found in rects])[len(rects) // 2]
    image, boxes = images[typical], rects[typical]
    plain, (expected,) = timed(lambda image: plain_features(model, image, boxes), [image])
    faster = torchvision.models.detection.fasterrcnn_resnet50_fpn(weights_backbone=None).eval()
    with torch.no_grad():
        pictures = [[torchvision.transforms.functional.to_tensor(image)] for image in images[:3]]
        faster(pictures[0])
        faster_seconds = timed(faster, pictures[1:])[0]

    settings = Settings(padding=0)  # the peer adds no context
    network, detectors = Network(settings), {name: load_detector(name) for name in ("rcnn", "spp")}
    for chosen in dict.fromkeys([str(precision()).removeprefix("torch."), "float32"]):
        os.environ["RCNN_EDU_PRECISION"] = chosen
        extract_features(network, image, boxes[:8], settings)
        ours, (found,) = timed(
            lambda part: extract_features(network, image, part, settings), [boxes[:256]]
        )
        cosine = torch.cosine_similarity(torch.tensor(found.fc7), expected[:256]).mean()
        work = f"warp and features, a crop, {chosen} (cosine {cosine:.3f})"
        compare(work, ours / len(found.fc7), "cv2 and torchvision", plain / len(boxes))
        for name, detector in detectors.items():
            detector.detect(images[-1])
            ours = timed(detector.detect, images[: 3 if name == "rcnn" else 10])[0]
            peer = f"the tutorials' pipeline, {len(boxes)} boxes"
            compare(f"{name}, {chosen}", ours, peer, search_seconds + plain)
        compare(f"spp, {chosen}", ours, "Faster R-CNN, ResNet-50", faster_seconds)
    del os.environ["RCNN_EDU_PRECISION"]
