"""Commands, functions and explorers, on a usual input and on a far larger one."""

import os
import shutil
import sys
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import header, row, timed, watched
from PIL import ExifTags, Image
from workloads import Inputs, explorers, functions

from rcnn_edu.datasets import load_photo

COMMAND = [sys.executable, "-m", "rcnn_edu"]


def commands(folder, photos):
    usual, large = folder / "usual.jpg", folder / "large.jpg"
    Image.fromarray(load_photo("motorbike")).save(usual)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # as a phone held upright saves it
    Image.open(usual).resize((8000, 6000)).save(large, exif=exif)
    for count in (10, photos):
        (folder / str(count)).mkdir(exist_ok=True)
        for number in range(count):
            shutil.copy(usual, folder / str(count) / f"{number}.jpg")
    lines = {
        "--help": ["--help"],
        "detect, first ever (numba compiles)": ["detect", usual],
        "detect, 0.4 megapixels": ["detect", usual],
        "detect, 48 megapixels": ["detect", large],
        "detect --out, 48 megapixels": ["detect", large, "--out", folder / "out"],
        "detect --model spp, 10 photos": ["detect", folder / "10", "--model", "spp"],
        **{  # with few proposals, to be quick: the question is whether memory grows with the folder
            f"detect --proposals 4, {count} photos": [
                "detect",
                folder / f"{count}",
                "--proposals=4",
            ]
            for count in (10, photos)
        },
        "copy": ["copy", folder / "course"],
        "doctor": ["doctor"],
    }
    header("Command", "Seconds", "Peak GB")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}
    for name, arguments in lines.items():
        row(name, *watched([*COMMAND, *arguments], env=environment))


def seconds(call):
    return timed(lambda _: call(), [None])[0]


def megabytes(call):
    """The most that Python and NumPy hold at once. Torch's and numba's own memory is not seen."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6)


def run(options):
    with TemporaryDirectory() as name:
        commands(Path(name), options.folder_photos)
        small, large = (Inputs(scale, Path(name) / f"x{scale}") for scale in (1, 10))
        for calls in (functions, explorers):
            print()
            header("Call (usual input)", "First, ms", "Again, ms", "Ten times, ms", "and its MB")
            for (name, usual), big in zip(calls(small).items(), calls(large).values(), strict=True):
                row(name, *(1000 * seconds(call) for call in (usual, usual, big)), megabytes(big))
