"""The choices that make one detector differ from another. A detector file stores them."""

from dataclasses import dataclass

LAYERS = ("pool5", "fc6", "fc7")
PROPOSAL_METHODS = ("fast", "selectivesearch")


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    """Refuse a `value` that is not one of the `choices`."""
    if value not in choices:
        raise ValueError(f"{name} is {value!r}: choose from {', '.join(choices)}.")


@dataclass(frozen=True)
class Settings:
    """How a photo becomes regions, and a region becomes features."""

    backbone: str = "resnet18"  # a name in backbones.BACKBONES
    regions: str = "warp"  # "warp": the CNN runs once a crop. "pool": once a photo
    layer: str = "fc7"  # the features that the SVMs score
    proposals: int = 128  # how many of the best proposals are scored
    proposal_method: str = "fast"  # or "selectivesearch", the package
    window_sizes: tuple[tuple[float, float], ...] = ()  # also slide windows of these sizes
    candidates: int = 100  # how many of each class's best regions go on to NMS
    crop_size: int = 227  # for "warp"
    padding: int = 16  # for "warp"
    warp_mode: str = "stretch"  # for "warp": one of warping.MODES
    map_pixels: int = 504 * 378  # for "pool": the photo is resized to this area
    neck: int = 0  # for "pool": channels of new convolutions between the map and the pooling
    second_looks: int = 0  # how many of the best moved boxes are then scored as proposals too

    def __post_init__(self) -> None:
        check_choice("regions", self.regions, ("warp", "pool"))
        check_choice("layer", self.layer, LAYERS)
        check_choice("proposal_method", self.proposal_method, PROPOSAL_METHODS)
        if self.proposals < 1:
            raise ValueError(f"proposals is {self.proposals}: score at least 1.")
        if self.second_looks < 0:
            raise ValueError(f"second_looks is {self.second_looks}: give 0 or more.")
        object.__setattr__(self, "window_sizes", tuple(map(tuple, self.window_sizes)))

    def feature_choices(self) -> tuple:
        """The settings that a region's features depend on."""
        warping = (self.crop_size, self.padding, self.warp_mode)
        return self.backbone, self.regions, *warping, self.map_pixels, self.neck


RCNN = Settings(backbone="convnext", proposals=180, second_looks=8)
SPP = Settings(backbone="dinov2", regions="pool", proposals=300, neck=128)


@dataclass(frozen=True)
class Recipe:
    """How a detector is trained."""

    kind: str = "staged"  # "staged": fine-tune, then SVMs, then ridge. "joint": all at once
    steps: int = 1500  # gradient steps; 0 leaves the pretrained network as it is
    batch_size: int = 128  # a quarter are positives
    photos_per_batch: int = 24
    learning_rate: float = 1.5e-4  # AdamW's, at its peak
    head_learning_rate: float = 1e-3  # the same, for the new output layers
    small_crops_first: bool = True  # take the early steps on smaller, cheaper crops
    negatives: int = 70_000  # for "staged": how many proposals, in all, the SVMs mine from
    svm_c: float = 0.001  # for "staged"
    positive_iou: float = 1  # for "staged": above it, a region joins the true boxes as a positive
    positive_weight: float = 2  # for "staged"
    negative_iou: float = 0.3  # for "staged"
    near_iou: float = 0.6  # for "staged": the regressors learn from regions above it
    ridge_penalty: float = 1000  # for "staged": λ, for features whose mean length is 20
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, ("staged", "joint"))
        fewest = 1 if self.kind == "joint" else 0
        if self.steps < fewest:
            raise ValueError(f"steps is {self.steps}: {self.kind} training needs {fewest} or more.")
