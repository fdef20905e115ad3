"""Experiments that run the shipped detectors as they are."""

from rcnn_edu.evaluation import Evaluation, proposal_quality
from rcnn_edu.experiments import Results
from rcnn_edu.experiments.bench import Bench, mean_ap, percent, with_settings, without_regression
from rcnn_edu.features import Features
from rcnn_edu.judging import bootstrap_interval
from rcnn_edu.training.validation import cached_traces, judge_candidates, validate

SIMPLE = ["Setting", "mAP", "Paper"]


def accuracy(bench: Bench) -> dict[str, Results]:
    judged: dict[str, Evaluation] = {
        "rcnn": validate(bench.rcnn, bench.test_photos(bench.sizes.rcnn_test)),
        "spp": validate(bench.spp, bench.test_photos(len(bench.test))),
    }
    rows = [
        [name, *map(percent, (result.mean_ap(), *bootstrap_interval(result)))]
        + [len(result.object_counts), paper]
        for (name, result), paper in zip(judged.items(), (58.5, 59.2), strict=True)
    ]
    aps = [result.ap() for result in judged.values()]
    by_class = [[name, *(percent(ap[name]) for ap in aps)] for name in aps[0]]
    method = (
        "VOC2007 test, 11-point AP at IoU 0.5, with each file's own settings: "
        f"{rows[0][4]:,} seeded photos for rcnn, and {rows[1][4]:,} for spp."
    )
    interval = " The interval is from 200 bootstrap draws of the photos."
    columns = ["Detector", "mAP", "95% from", "95% to", "Photos", "Paper"]
    return {
        "headline": Results("The two detectors", columns, rows, method + interval),
        "ap_by_class": Results("AP by class", ["Class", *judged], by_class, method),
    }


def proposal_recall(bench: Bench) -> dict[str, Results]:
    rows = []
    few = bench.sizes.small_test
    for name, photos, counts in (
        ("ours", bench.test_photos(len(bench.test)), (10, 30, 100, 200, 300, 500, 1000, 2000)),
        ("selectivesearch", bench.test_photos(few, "selectivesearch"), (10, 30, 100, 300, 2000)),
    ):
        for count in counts:
            boxes = [photo.scored_regions(count) for photo in photos]
            recall, mabo = proposal_quality(boxes, [photo.sample for photo in photos])
            paper = [0.98, 0.804] if (name, count) == ("ours", 2000) else [None, None]
            mean_count = round(sum(map(len, boxes)) / len(boxes))
            rows.append([name, mean_count, round(recall, 3), round(mabo, 3), *paper])
    method = (
        f"Recall at IoU 0.5 and mean best overlap, averaged over classes, on {len(bench.test):,} "
        f"VOC2007 test photos ({few} for the package). The paper's figures are for 2,134 boxes."
    )
    columns = ["Method", "Boxes", "Recall", "MABO", "Paper recall", "Paper MABO"]
    return {
        "proposal_recall": Results("How many objects the proposals cover", columns, rows, method)
    }


def proposal_count(bench: Bench) -> dict[str, Results]:
    photos, rows = bench.test_photos(bench.sizes.medium_test), []
    rcnn = with_settings(bench.rcnn, second_looks=0)
    most = rcnn.settings.proposals
    candidates: dict[int, list] = {most // share: [] for share in (8, 4, 2, 1)}
    for photo, trace in zip(photos, cached_traces(rcnn, photos), strict=True):
        for count, found in candidates.items():  # fewer proposals are the first rows of more
            features = Features(*(layer[:count] for layer in trace.features))
            found.append(
                rcnn.score(trace.proposals[:count], features, photo.sample.shape).candidates
            )
    for count, found in candidates.items():
        score = percent(judge_candidates(rcnn, found, photos).mean_ap())
        rows.append(["rcnn", count, score, bench.seconds(with_settings(rcnn, proposals=count))])
    for count in (25, 100, 300, 1000):
        detector = with_settings(bench.spp, proposals=count)
        rows.append(["spp", count, mean_ap(detector, photos), bench.seconds(detector)])
    method = (
        f"On {len(photos)} seeded VOC2007 test photos, with no second looks. "
        "Seconds are CPU time a photo."
    )
    columns = ["Method", "Proposals", "mAP", "Seconds"]
    return {"proposal_count": Results("The number of proposals", columns, rows, method)}


def proposal_method(bench: Bench) -> dict[str, Results]:
    few, rows = bench.sizes.small_test, []
    for name, method in (
        ("our search", "fast"),
        ("the selectivesearch package", "selectivesearch"),
    ):
        detector = with_settings(bench.spp, proposal_method=method)
        rows.append(
            [name, mean_ap(detector, bench.test_photos(few, method)), bench.seconds(detector)]
        )
    how = (
        f"spp, which was trained on our search's boxes, on {few} seeded VOC2007 test photos, with "
        f"at most {bench.spp.settings.proposals} proposals. Seconds are CPU time a photo."
    )
    return {"proposal_method": Results("Two searches", ["Setting", "mAP", "Seconds"], rows, how)}


def regression(bench: Bench) -> dict[str, Results]:
    photos, rows = bench.test_photos(bench.sizes.medium_test), []
    for name, detector, paper in (
        ("rcnn", bench.rcnn, (54.2, 58.5)),
        ("spp", bench.spp, (None, None)),
    ):
        moved_once = with_settings(detector, second_looks=0)
        rows.append([f"{name}, without", mean_ap(without_regression(detector), photos), paper[0]])
        rows.append([f"{name}, with", mean_ap(moved_once, photos), paper[1]])
        if looks := detector.settings.second_looks:
            rows.append(
                [f"{name}, with, and {looks} second looks", mean_ap(detector, photos), None]
            )
    method = f"The shipped detectors on {len(photos)} seeded VOC2007 test photos."
    return {"regression": Results("With and without box regression", SIMPLE, rows, method)}


def nms(bench: Bench) -> dict[str, Results]:
    photos = bench.test_photos(bench.sizes.medium_test)
    candidates = [trace.candidates for trace in cached_traces(bench.rcnn, photos)]
    rows = [
        [iou, percent(judge_candidates(bench.rcnn, candidates, photos, iou).mean_ap()), paper]
        for iou, paper in {
            0.0: None,
            0.1: None,
            0.3: 58.5,
            0.4: None,
            0.5: None,
            0.7: None,
            1.0: None,
        }.items()
    ]
    method = f"rcnn on {len(photos)} seeded VOC2007 test photos. At 1, NMS removes nothing."
    return {"nms": Results("NMS's IoU threshold", SIMPLE, rows, method)}
