"""The tour's explorer: pick a detection, and follow it back through every stage."""

from typing import TYPE_CHECKING, Any

import numpy as np
import traitlets

from rcnn_edu.boxes import scale_boxes
from rcnn_edu.images import shrink
from rcnn_edu.suppression import nms_steps
from rcnn_edu.views.explorer import Explorer, photo_data, rounded
from rcnn_edu.views.photos import captions, draw_legend, draw_photo
from rcnn_edu.views.picture import Picture, as_picture, encode, new_figure
from rcnn_edu.views.pipeline import STAGES
from rcnn_edu.views.stages import draw_move, draw_score_bars
from rcnn_edu.warping import crop_windows

if TYPE_CHECKING:
    from rcnn_edu.detector import Detector, Trace

TITLES = [title for title, _ in STAGES.values()] + ["Result"]


class TraceExplorer(Explorer):
    """One detection at one stage. `candidate` is its index in `trace.candidates`."""

    script = "tracing.js"

    detection = traitlets.Int(0, min=0).tag(sync=True)  # 0 has the best score
    stage = traitlets.Int(len(TITLES) - 1, min=0, max=len(TITLES) - 1).tag(sync=True)

    def __init__(self, image: np.ndarray, crops: np.ndarray, data: dict) -> None:
        self.image, self.crops = image, crops
        super().__init__(data=data)

    @traitlets.validate("detection")
    def _among_the_tabled(self, change: dict) -> int:
        if change["value"] >= (count := len(self.data["detections"])):
            raise ValueError(f"detection is {change['value']}: choose from 0 to {count - 1}.")
        return change["value"]

    @property
    def candidate(self) -> int:
        return self.data["detections"][self.detection]["candidate"]

    def summary(self) -> str:
        found = self.data["detections"][self.detection]
        return (
            f"Trace explorer: {found['caption']} began as proposal {found['source']}, and was "
            f"moved by the offsets {found['offsets']}."
        )

    def still(self) -> Picture:
        found = self.data["detections"][self.detection]
        figure, (photo, crop, bars) = new_figure(8, 2.6, 1, 3, width_ratios=[2.6, 1.3, 1.1])
        draw_photo(photo, self.image, f"{found['caption']}, from proposal {found['source']}")
        draw_move(photo, np.array(self.data["proposals"][found["source"]]), np.array(found["box"]))
        draw_photo(crop, self.crops[self.detection], "Its crop")
        names, scores = zip(*found["scores"], strict=True)
        draw_score_bars(bars, np.array(scores), names)
        bars.set_title("Its best scores", fontsize=10)
        draw_legend(figure, {"proposal": "proposal", "focus": "offsets", "detection": "detection"})
        return as_picture(figure, self.summary(), photo=True)


def explore_trace(
    image: np.ndarray, trace: "Trace", detector: "Detector", most: int = 8
) -> TraceExplorer:
    """Step through the stages of `detector.trace(image)`, following one of the `most` best boxes.

    Boxes that score below 0 are offered too, so a photo with no detections still has a story.
    """
    from rcnn_edu.detector import find_regions  # not at the top, because it loads torch

    settings = detector.settings
    if settings.regions != "warp":
        raise ValueError('This detector warps no crops: trace one that does, such as "rcnn".')
    kept = detector.suppress(trace.candidates, score_threshold=-np.inf)[:most]
    if not len(kept):
        raise ValueError("trace has no candidates to follow: try another photo.")
    small, size = shrink(image), detector.network.design.side(settings.crop_size)
    boxes = scale_boxes(trace.proposals[trace.sources[kept]], image.shape, small.shape)
    mode = {} if settings.warp_mode == "stretch" else {"mode": settings.warp_mode}
    crops = detector.warp(small, boxes, size, settings.padding, **mode)  # as the CNN saw them
    data = {
        "photo": photo_data(image),
        "titles": TITLES,
        "crop_size": size,
        "class_count": len(detector.classes),
        "proposals": rounded(trace.proposals),
        "searched": len(find_regions(small, settings)),  # any after these are second looks
        "detections": [
            _history(trace, detector, int(candidate), crop)
            for candidate, crop in zip(kept, crops, strict=True)
        ],
    }
    return TraceExplorer(image, crops, data)


def _history(
    trace: "Trace", detector: "Detector", candidate: int, crop: np.ndarray
) -> dict[str, Any]:
    """What each stage did on the way to one candidate."""
    candidates, classes, settings = trace.candidates, detector.classes, detector.settings
    source, label = trace.sources[candidate], candidates.labels[candidate]
    scores, features = trace.scores[source], getattr(trace.features, settings.layer)[source]
    best = [other for other in np.argsort(-scores, kind="stable") if other != label][:4]
    shown = sorted([label, *best], key=lambda other: -scores[other])
    rows = np.flatnonzero(candidates.labels == label)
    rounds = nms_steps(candidates.boxes[rows], candidates.scores[rows], iou=detector.iou)
    beaten = [
        row for r in rounds if rows[r.winner] == candidate for row in rows[r.rivals[r.suppressed]]
    ]
    window = crop_windows(
        trace.proposals[[source]], len(crop), settings.padding, settings.warp_mode
    )
    return {
        "candidate": candidate,
        "class": classes[label],
        "caption": captions(candidates[candidate], classes)[0],
        "score": float(scores[label]),
        "box": rounded(candidates.boxes[candidate]),
        "source": int(source),
        "window": rounded(window[0]),
        "crop": encode(crop).url,
        "feature_count": len(features),
        "features": rounded(features[:1024] / max(features.max(), 1e-6), 2),
        "scores": [[classes[other], round(float(scores[other]), 2)] for other in shown],
        "accepted": np.flatnonzero(trace.scores[:, label] > 0).tolist(),  # by this class's SVM
        "offsets": rounded(trace.offsets[source, label], 2),
        "suppressed": rounded(candidates.boxes[np.array(beaten, dtype=int)]),
    }
