"""Stage 3, features: a row of numbers for each region, from the CNN."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from rcnn_edu.boxes import as_boxes, scale_boxes
from rcnn_edu.hardware import device, mixed_precision, on_every_core
from rcnn_edu.images import as_image, resize, shape_with_area
from rcnn_edu.network import Network
from rcnn_edu.settings import Settings
from rcnn_edu.warping import warp


class Features(NamedTuple):
    """Three layers' outputs for N regions, each a float32 (N, D) matrix."""

    pool5: np.ndarray
    fc6: np.ndarray
    fc7: np.ndarray


@torch.no_grad()
def extract_features(
    network: Network, image: np.ndarray, boxes: ArrayLike, settings: Settings, warp: Callable = warp
) -> Features:
    """The features of (N, 4) boxes in an image, by warping or by pooling as `settings` says."""
    image, boxes = as_image(image), as_boxes(boxes)
    with mixed_precision():
        if settings.regions == "warp":
            rows = warped_pool5(network, image, boxes, settings, warp)
        else:
            rows = pooled_pool5(network, shared_map(network, image, settings), boxes, image.shape)
        return through_dense_layers(network, rows)


def warped_pool5(
    network: Network, image: np.ndarray, boxes: np.ndarray, settings: Settings, warp: Callable
) -> Iterator[Tensor]:
    """R-CNN: warp each box, and run the whole CNN on every crop. Yields (batch, D) rows."""
    size = network.design.side(settings.crop_size)
    if settings.warp_mode != "stretch":  # a student's own warp need not know the other modes
        warp = partial(warp, mode=settings.warp_mode)
    with on_every_core(network.pool5_of_crops) as pool5_of_crops:
        for start in range(0, len(boxes), 64):  # 2,000 crops at once would take 300 MB
            crops = warp(image, boxes[start : start + 64], size, settings.padding)
            yield pool5_of_crops(np.asarray(crops))


@torch.no_grad()
def shared_map(network: Network, image: np.ndarray, settings: Settings) -> Tensor:
    """SPP-net: run the backbone once, on the whole photo. Returns the map, (C, h, w)."""
    patch = network.design.patch
    height, width = shape_with_area(image.shape, settings.map_pixels / patch**2)
    # A sliver of a photo is widened, or the backbone's strides would leave nothing of it.
    picture = resize(image, max(height * patch, 70), max(width * patch, 70))
    with mixed_precision():
        return network.backbone(torch.tensor(picture)[None])[0].float()


def pooled_pool5(
    network: Network, feature_map: Tensor, boxes: np.ndarray, shape: tuple[int, ...]
) -> Iterator[Tensor]:
    """SPP-net: pool each box of a photo of this `shape` from its map. Yields (batch, D) rows."""
    feature_map = network.neck(feature_map[None])[0]
    boxes = scale_boxes(boxes, shape, feature_map.shape[1:])
    for start in range(0, len(boxes), 128):
        yield network.pool5_of_map(feature_map, boxes[start : start + 128])


def through_dense_layers(network: Network, pool5_rows: Iterator[Tensor]) -> Features:
    """Gather batches of pool5, and add fc6 and fc7."""
    no_rows = torch.empty(0, network.fc6.in_features, device=device())
    pool5 = torch.cat(list(pool5_rows) or [no_rows])
    return Features(*(layer.float().cpu().numpy() for layer in (pool5, *network.dense(pool5))))
