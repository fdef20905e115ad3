"""Pretrained networks, cut down to the part that turns pixels into a map of features."""

from collections.abc import Callable
from typing import Any, NamedTuple

import timm
import torch
import torchvision
from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from rcnn_edu import convnext
from rcnn_edu.resources import model_dir
from rcnn_edu.transformer import PixelsToTokens, TokensToMap

# Some mirrors have users set this wait to decades, which overflows the hub client's timer.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 3600)

# Every backbone here was pretrained on ImageNet's colour statistics.
MEAN, STD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class Backbone(nn.Module):
    """uint8 pictures (N, H, W, 3) to feature maps (N, channels, h, w).

    Fine-tuning changes `late` alone: edges and textures in `early` suit any task as they are.
    """

    def __init__(self, early: nn.Module, late: nn.Module) -> None:
        super().__init__()
        self.early, self.late = early.requires_grad_(False), late
        self.mean = nn.Buffer(torch.tensor(MEAN).view(3, 1, 1), persistent=False)
        self.std = nn.Buffer(torch.tensor(STD).view(3, 1, 1), persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        pixels = pictures.to(self.mean.device).permute(0, 3, 1, 2).float()
        return self.late(self.early(pixels.sub_(self.mean).div_(self.std)))


# A backbone, and its own fc6 and fc7 if it came with any.
Parts = tuple[Backbone, list[nn.Linear]]


def cut_alexnet(model: Any) -> Parts:
    backbone = Backbone(model.features[:6], model.features[6:])
    return backbone, [model.classifier[1], model.classifier[4]]


def cut_vgg(model: Any) -> Parts:
    dense = []
    for conv in (model.pre_logits.fc1, model.pre_logits.fc2):  # timm stores them as convolutions
        layer = nn.Linear(conv.weight[0].numel(), conv.out_channels, device="meta")
        layer.weight, layer.bias = nn.Parameter(conv.weight.detach().flatten(1)), conv.bias
        dense.append(layer)
    return Backbone(model.features[:17], model.features[17:]), dense


def cut_resnet(model: Any) -> Parts:
    # A batch norm with fixed statistics is a scale and a shift, which the convolution before it
    # can absorb. That is faster, and a batch of 128 look-alike crops cannot upset it.
    for parent in list(model.modules()):
        layers = list(parent.named_children())
        for (conv_name, conv), (norm_name, norm) in zip(layers, layers[1:], strict=False):
            if isinstance(norm, nn.BatchNorm2d):
                setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(parent, norm_name, nn.Identity())
    early = nn.Sequential(model.conv1, model.maxpool, model.act1, model.layer1, model.layer2)
    return Backbone(early, nn.Sequential(model.layer3, model.layer4)), []


def cut_convnext(model: Any) -> Parts:
    for stage in model.stages:
        stage.blocks = nn.Sequential(*map(convnext.Block, stage.blocks))
    first, second, third, fourth = model.stages
    for block in (*third.blocks, *fourth.blocks):
        block.conv_dw.requires_grad_(False)  # under 5% of the weights, but slow to train on a CPU
    early = nn.Sequential(*model.stem, first, second, third.downsample, third.blocks[:2])
    return Backbone(early, nn.Sequential(third.blocks[2:], fourth, model.head.norm)), []


def cut_dinov2(model: Any) -> Parts:
    return Backbone(PixelsToTokens(model, blocks=10), TokensToMap(model, blocks=2)), []


class Design(NamedTuple):
    """What the rest of the package needs to know about a backbone."""

    hub_name: str | None  # its name in timm; None for torchvision's AlexNet
    cut: Callable[[Any], Parts]
    channels: int
    grid: int  # a crop's pool5 is channels × grid × grid
    patch: int = 1  # a picture's sides must be multiples of this

    def side(self, wanted: float) -> int:
        """The side of a crop, as near to `wanted` as this backbone allows."""
        return round(wanted / self.patch) * self.patch


BACKBONES = {
    "alexnet": Design(None, cut_alexnet, channels=256, grid=6),
    "resnet18": Design("resnet18.tv_in1k", cut_resnet, channels=512, grid=3),
    "resnet50": Design("resnet50.tv_in1k", cut_resnet, channels=2048, grid=2),
    "vgg16": Design("vgg16.tv_in1k", cut_vgg, channels=512, grid=7),
    "convnext": Design("convnext_pico.d1_in1k", cut_convnext, channels=512, grid=3),
    "dinov2": Design("vit_small_patch14_dinov2.lvd142m", cut_dinov2, 384, grid=3, patch=14),
}


def design_of(name: str) -> Design:
    """The entry of BACKBONES for a short name or a timm name."""
    for short_name, design in BACKBONES.items():
        if name in (short_name, design.hub_name):
            return design
    raise ValueError(f"There is no backbone {name!r}: choose from {', '.join(BACKBONES)}.")


def fetch_weights(name: str) -> str:
    """The path of a timm backbone's pretrained weights, downloaded the first time."""
    where = (f"timm/{design_of(name).hub_name}", "model.safetensors")
    cached = try_to_load_from_cache(*where, cache_dir=model_dir())  # asks nothing of the network
    return cached if isinstance(cached, str) else hf_hub_download(*where, cache_dir=model_dir())


def load_backbone(name: str, pretrained: bool = True) -> Parts:
    """A backbone by name, with pretrained weights or random ones."""
    design = design_of(name)
    try:
        if design.hub_name is None:
            model = torchvision.models.alexnet(weights="DEFAULT" if pretrained else None)
        else:
            source = {"file": fetch_weights(name)} if pretrained else None
            model = timm.create_model(design.hub_name, pretrained, pretrained_cfg_overlay=source)
    except OSError as error:
        raise ValueError(
            f"Could not download the {name} weights ({error}). Check the network, or point "
            "RCNN_EDU_CACHE at a folder that `rcnn-edu fetch` filled."
        ) from error
    return design.cut(model.eval())
