from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import timm
import torch
import torchvision
from torch.nn import functional

from rcnn_edu import backbones
from rcnn_edu.datasets import load_photo
from rcnn_edu.features import extract_features
from rcnn_edu.hardware import on_every_core
from rcnn_edu.network import Network
from rcnn_edu.pooling import pyramid_pool
from rcnn_edu.settings import Settings
from rcnn_edu.warping import warp

BOXES = [[100, 50, 600, 450], [0, 0, 200, 300]]


@pytest.fixture(autouse=True)
def exact(monkeypatch):
    monkeypatch.setenv("RCNN_EDU_PRECISION", "float32")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


def normalised_crops(size=227):
    crops = torch.tensor(warp(load_photo("motorbike"), BOXES, size)).permute(0, 3, 1, 2) / 255
    return torchvision.transforms.functional.normalize(
        crops, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    )


def features(settings, boxes=BOXES, pretrained=True):
    torch.manual_seed(0)
    return extract_features(Network(settings, pretrained), load_photo("motorbike"), boxes, settings)


@torch.no_grad()
def test_untuned_resnet_matches_timm():
    oracle = timm.create_model("resnet18.tv_in1k", pretrained=True, num_classes=0).eval()
    expected = functional.adaptive_avg_pool2d(oracle.forward_features(normalised_crops()), 3)
    ours = features(Settings())
    np.testing.assert_allclose(ours.pool5, expected.flatten(1), atol=1e-3)
    np.testing.assert_allclose(ours.fc7, expected.mean(dim=(2, 3)), atol=1e-3)


@torch.no_grad()
def test_convnext_matches_timm():
    torch.manual_seed(0)
    oracle = timm.create_model("convnext_pico", ls_init_value=0.5).eval()  # so every block counts
    expected = oracle.head.norm(oracle.forward_features(normalised_crops()))
    backbone, _ = backbones.cut_convnext(oracle)  # only now, since it swaps the blocks for ours
    ours = backbone(torch.tensor(warp(load_photo("motorbike"), BOXES)))
    np.testing.assert_allclose(ours, expected, atol=1e-3)


@torch.no_grad()
def test_dinov2_matches_timm():
    oracle = timm.create_model(
        "vit_small_patch14_dinov2.lvd142m", pretrained=True, dynamic_img_size=True
    )
    tokens = oracle.eval().forward_features(normalised_crops(224))[:, 1:]
    expected = functional.adaptive_avg_pool2d(tokens.mT.unflatten(2, (16, 16)), 3).flatten(1)
    np.testing.assert_allclose(features(Settings("dinov2")).pool5, expected, atol=2e-3)


@torch.no_grad()
def test_alexnet_matches_torchvision_and_has_the_papers_shapes():
    torch.manual_seed(0)
    oracle = torchvision.models.alexnet().eval()
    oracle.classifier = oracle.classifier[:6]
    ours = features(Settings("alexnet"), pretrained=False)
    assert [layer.shape for layer in ours] == [(2, 9216), (2, 4096), (2, 4096)]
    np.testing.assert_allclose(ours.fc7, oracle(normalised_crops()), atol=1e-5)


@torch.no_grad()
def test_vgg_matches_timm():
    torch.manual_seed(0)
    expected = timm.create_model("vgg16", num_classes=1000).eval()
    expected = expected.forward_head(expected.forward_features(normalised_crops()), pre_logits=True)
    ours = features(Settings("vgg16"), pretrained=False).fc7
    np.testing.assert_allclose(ours, expected, atol=1e-3 * ours.max())


@pytest.fixture
def three_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def test_crops_shared_among_cores_come_back_in_order_without_gradients(three_cores):
    weight = torch.ones(1, requires_grad=True)
    with on_every_core(lambda crops: weight * torch.tensor(crops)) as function:
        rows = function(np.arange(25))
    assert rows.tolist() == list(range(25))
    assert not rows.requires_grad


def test_the_cores_are_given_back_after_an_error(three_cores):
    with pytest.raises(ZeroDivisionError), on_every_core(lambda _: 1 / 0) as function:
        function(np.arange(9))
    with ThreadPoolExecutor() as pool:  # a new thread starts from the number last set
        assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3


@pytest.mark.parametrize("backbone", ["resnet18", "convnext"])
def test_bfloat16_is_close_to_float32(monkeypatch, backbone):
    exact = features(Settings(backbone)).fc7
    monkeypatch.setenv("RCNN_EDU_PRECISION", "bfloat16")
    rough = features(Settings(backbone)).fc7
    assert not np.array_equal(exact, rough)
    assert functional.cosine_similarity(torch.tensor(exact), torch.tensor(rough)).min() > 0.999


@pytest.mark.parametrize("regions", ["warp", "pool"])
def test_no_boxes(regions):
    assert features(Settings(regions=regions), boxes=[]).fc7.shape == (0, 512)


def test_pooling_matches_adaptive_pooling_on_whole_cells(rng):
    feature_map = torch.tensor(rng.normal(size=(3, 12, 14)), dtype=torch.float32)
    pooled = pyramid_pool(feature_map, [[2, 4, 10, 8]], ((1, 1.0), (2, 1.0), (2, 1.5)))[0]
    box, context = feature_map[:, 4:8, 2:10], feature_map[:, 3:9, 0:12]
    levels = [(box, 1), (box, 2), (context, 2)]
    expected = [functional.adaptive_avg_pool2d(part, side).flatten(1).T for part, side in levels]
    np.testing.assert_allclose(pooled, torch.cat(expected), atol=1e-5)


def test_pooling_counts_part_of_a_cell():
    pooled = pyramid_pool(torch.tensor([[[0.0, 9.0]]]), [[0, 0, 1.5, 1]], ((1, 1.0),))
    assert pooled.item() == pytest.approx(3)


def test_unknown_backbone_and_failed_download(monkeypatch):
    with pytest.raises(ValueError, match="choose from alexnet"):
        Network(Settings("lenet"))

    def refuse(name):
        raise ConnectionError("no route")

    monkeypatch.setattr(backbones, "fetch_weights", refuse)
    with pytest.raises(ValueError, match="rcnn-edu fetch"):
        Network(Settings())
