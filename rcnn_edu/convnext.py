"""A block of ConvNeXt (Liu and others, 2022), laid out so that a CPU runs it quickly."""

from typing import Any

from torch import Tensor, nn
from torch.nn.functional import gelu, layer_norm, linear


class Block(nn.Module):
    """The same weights and the same result as timm's block: (N, C, h, w) to (N, C, h, w).

    A 1 × 1 convolution is a matrix product on each pixel's channels. Written as one, with the
    channels last, it needs no copy of the map, and GELU takes its fast path.
    """

    def __init__(self, block: Any) -> None:
        super().__init__()
        self.gamma = block.gamma
        self.conv_dw, self.norm, self.mlp = block.conv_dw, block.norm, block.mlp

    def forward(self, maps: Tensor) -> Tensor:
        norm, widen, narrow = self.norm, self.mlp.fc1, self.mlp.fc2
        pixels = self.conv_dw(maps).permute(0, 2, 3, 1)  # (N, h, w, C)
        pixels = layer_norm(pixels, norm.normalized_shape, norm.weight, norm.bias, norm.eps)
        pixels = gelu(linear(pixels, widen.weight.flatten(1), widen.bias))  # (N, h, w, 4C)
        pixels = linear(pixels, narrow.weight.flatten(1), narrow.bias)
        return maps.permute(0, 2, 3, 1).addcmul(pixels, self.gamma).permute(0, 3, 1, 2)
