"""Stage 1, proposals: about 2,000 boxes that might hold an object of any class."""

import numpy as np
from threadpoolctl import ThreadpoolController

from rcnn_edu.boxes import scale_boxes
from rcnn_edu.images import as_image, shrink
from rcnn_edu.proposals.grouping import SIMILARITIES, MergeTree
from rcnn_edu.proposals.package import package_boxes
from rcnn_edu.proposals.ranking import rank
from rcnn_edu.proposals.searching import merge_tree, merge_trees, search_image
from rcnn_edu.settings import PROPOSAL_METHODS, check_choice

__all__ = ["SIMILARITIES", "MergeTree", "merge_tree", "propose", "search_image"]


# After each matrix product, NumPy's own threads would spin on the cores that the search needs.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def propose(image: np.ndarray, count: int = 2000, method: str = "fast") -> np.ndarray:
    """At most `count` distinct boxes in the image's own pixels, best first: (N, 4).

    The first is always the whole photo. `method` is "fast", our selective search, or
    "selectivesearch", the package of that name.
    """
    image = as_image(image)
    check_choice("method", method, PROPOSAL_METHODS)
    if count < 1:
        raise ValueError(f"count is {count}: ask for at least 1 proposal.")
    if method == "fast":
        small = search_image(image)
        boxes = rank(merge_trees(small), small)[:count]
    else:
        small = shrink(image)
        boxes = package_boxes(small)
    boxes = np.vstack([[0, 0, small.shape[1], small.shape[0]], boxes])
    first = np.sort(np.unique(boxes, axis=0, return_index=True)[1])
    return scale_boxes(boxes[first[:count]], small.shape, image.shape)
