"""Experiments that change the network or its input, and so need every feature afresh."""

from dataclasses import replace

from rcnn_edu.detector import Detector
from rcnn_edu.experiments import Results
from rcnn_edu.experiments.bench import Bench, mean_ap, no_regression
from rcnn_edu.experiments.shipped import SIMPLE
from rcnn_edu.judging import seeded_sample
from rcnn_edu.network import Network
from rcnn_edu.settings import LAYERS, Recipe, Settings
from rcnn_edu.training import train_detector
from rcnn_edu.training.heads import fit_svms, gather_table
from rcnn_edu.training.planning import plan_training

SMALL = Recipe(steps=0, negatives=1800, svm_c=0.01)  # fewer examples call for a larger C


def fit(bench: Bench, settings: Settings, network: Network | None = None) -> Detector:
    """SVMs on a network as it is, from the small training set, with no box regression."""
    settings = replace(settings, proposals=bench.sizes.small_proposals, second_looks=0)
    network, classes = network or Network(settings), bench.trainval.classes
    photos = bench.training_photos(bench.sizes.small_train)
    svms = fit_svms(gather_table(network, photos, len(classes), settings, SMALL), SMALL)
    regressors = no_regression(network.fc6.in_features, len(classes))
    return Detector(classes, settings, network, svms, regressors)


def score(bench: Bench, settings: Settings, network: Network | None = None) -> float:
    return mean_ap(fit(bench, settings, network), bench.test_photos(bench.sizes.small_test))


def small_method(bench: Bench) -> str:
    sizes = bench.sizes
    return (
        f"SVMs from {sizes.small_train} trainval photos, the best {sizes.small_proposals} "
        f"proposals and no box regression, on {sizes.small_test} seeded VOC2007 test photos. So "
        "compare the rows with each other, and distrust gaps under 3 points."
    )


def layers(bench: Bench) -> dict[str, Results]:
    rows = []
    for name, backbone, network, paper in (
        ("VGG16, not fine-tuned", "vgg16", Network(Settings("vgg16")), (44.2, 46.2, 44.7)),
        ("rcnn, fine-tuned", bench.rcnn.settings.backbone, bench.rcnn.network, (47.3, 53.1, 54.2)),
    ):
        for layer, figure in zip(LAYERS, paper, strict=True):
            rows.append(
                [name, layer, score(bench, Settings(backbone, layer=layer), network), figure]
            )
    method = small_method(bench) + (
        " The network of rcnn learned from far more photos. The paper's figures are for AlexNet."
    )
    columns = ["Network", "Layer", "mAP", "Paper"]
    return {"layers": Results("Which layer the SVMs score", columns, rows, method)}


def finetuning(bench: Bench) -> dict[str, Results]:
    sizes, settings = bench.sizes, bench.rcnn.settings
    training = seeded_sample(bench.trainval, sizes.small_train)
    brief = train_detector(training, Settings(), replace(SMALL, steps=sizes.small_steps)).network
    rows = [
        ["ResNet-18, not fine-tuned", score(bench, Settings()), 44.7],
        [
            f"ResNet-18, {sizes.small_steps} steps on those photos",
            score(bench, Settings(), brief),
            None,
        ],
        ["ConvNeXt, not fine-tuned", score(bench, settings), 44.7],
        ["ConvNeXt, fine-tuned as in rcnn", score(bench, settings, bench.rcnn.network), 54.2],
    ]
    method = f"{small_method(bench)} The paper's figures are for AlexNet."
    return {"finetuning": Results("With and without fine-tuning", SIMPLE, rows, method)}


def warps(bench: Bench) -> dict[str, Results]:
    choices = {
        "stretched, 16 pixels of context": Settings(),
        "stretched, no context": Settings(padding=0),
        "tightest square, 16 pixels of context": Settings(warp_mode="square"),
        "tightest square, masked, 16 pixels of context": Settings(warp_mode="square_masked"),
    }
    rows = [[name, score(bench, settings), None] for name, settings in choices.items()]
    paper = " The paper says only that the first beats the others by 3 to 5 points."
    method = f"ResNet-18, not fine-tuned. {small_method(bench)}{paper}"
    return {"warps": Results("Ways to warp", SIMPLE, rows, method)}


def architectures(bench: Bench) -> dict[str, Results]:
    names = {
        "resnet18": "ResNet-18",
        "resnet50": "ResNet-50",
        "vgg16": "VGG16",
        "convnext": "ConvNeXt",
        "dinov2": "DINOv2",
    }
    rows = [
        [name, score(bench, Settings(backbone)), 62.2 if backbone == "vgg16" else None]
        for backbone, name in names.items()
    ]
    paper = " The paper's VGG16 is fine-tuned; its AlexNet, likewise, scores 54.2."
    method = f"fc7 of warped crops, with no fine-tuning. {small_method(bench)}{paper}"
    return {"architectures": Results("Architectures", SIMPLE, rows, method)}


def pooling(bench: Bench) -> dict[str, Results]:
    rows, photos = [], bench.test_photos(bench.sizes.small_test)
    for name, regions, paper in (("warp each box", "warp", 58.5), ("pool one map", "pool", 59.2)):
        detector = fit(bench, Settings(regions=regions, layer="pool5"))
        rows.append([name, mean_ap(detector, photos), bench.seconds(detector), paper])
    method = (
        f"pool5 of one ResNet-18, not fine-tuned. {small_method(bench)} Seconds are CPU time a "
        "photo, proposals included; only warping's grow much with their number."
    )
    columns = ["Setting", "mAP", "Seconds", "Paper"]
    return {"pooling": Results("Warping against pooling", columns, rows, method)}


def recipes(bench: Bench) -> dict[str, Results]:
    sizes, rows = bench.sizes, []
    training = seeded_sample(bench.trainval, sizes.medium_train)
    photos = bench.test_photos(sizes.medium_test)
    for name, kind, paper in (("three stages", "staged", 63.1), ("joint", "joint", 66.9)):
        settings, recipe = plan_training(training, "spp", kind, proposals=300)
        detector = train_detector(training, settings, replace(recipe, steps=sizes.steps))
        rows.append([name, mean_ap(detector, photos), paper])
    method = (
        f"A detector like spp, trained for {sizes.steps:,} steps on {len(training):,} trainval "
        f"photos, with 300 proposals, on {len(photos)} seeded VOC2007 test photos. The papers' "
        "figures are SPP-net's and Fast R-CNN's on VGG16, which differ in more than the recipe."
    )
    return {"recipes": Results("Three stages against joint training", SIMPLE, rows, method)}
