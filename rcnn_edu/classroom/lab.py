"""`rcnn-edu lab`: JupyterLab on the student's own copy of the course, open at the tour."""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import nbformat
from jupyter_core.paths import jupyter_data_dir
from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary

from rcnn_edu.classroom.copying import copy_course, report
from rcnn_edu.classroom.kernel import search_path
from rcnn_edu.resources import NOTEBOOKS, PACKAGE, ROOT, cache_dir

SETTINGS = Path(__file__).parent / "settings"
CONNECTION = "rcnn_edu.classroom.connection.PromptConnection"
# numba compiles the search, and matplotlib lists the fonts, once: while the student is reading.
WARM_UP = """
import matplotlib.font_manager
from rcnn_edu.datasets import load_photo
from rcnn_edu.proposals import propose
propose(load_photo("motorbike"))
"""


def run(folder: Path | None, port: int | None, ip: str | None, unknown_options: list[str]) -> None:
    folder = (folder or Path.home() / "rcnn-course").expanduser().resolve()
    authoring = folder == NOTEBOOKS and PACKAGE.parent == ROOT  # a checkout's own lessons
    if not authoring:
        outcome = copy_course(folder)
        trust(folder / name for name in outcome.written + outcome.unchanged)
        report(folder, outcome._replace(edited=outcome.outdated))
    sys.stdout.flush()
    named = [
        f"--{name}={value}" for name, value in (("port", port), ("ip", ip)) if value is not None
    ]
    os.environ["PATH"] = search_path()
    if os.environ.get("RCNN_EDU_CACHE"):  # each kernel starts in its own notebook's folder
        os.environ["RCNN_EDU_CACHE"] = str(cache_dir().resolve())
    os.chdir(folder)  # nbgrader looks for its course here
    quiet = subprocess.DEVNULL
    warming = subprocess.Popen([sys.executable, "-P", "-c", WARM_UP], stdout=quiet, stderr=quiet)
    try:
        LabApp.launch_instance(jupyter_options(folder, named + unknown_options))
    finally:
        warming.terminate()
        warming.wait()


def trust(paths: Iterable[Path]) -> None:
    """Sign notebooks that are exactly as shipped, so that Jupyter shows their stored outputs."""
    Path(jupyter_data_dir()).mkdir(parents=True, exist_ok=True)
    with NotebookNotary(data_dir=jupyter_data_dir()) as notary:
        for path in paths:
            if path.suffix == ".ipynb":
                notary.sign(nbformat.read(path, as_version=4))


def jupyter_options(folder: Path, given: Sequence[str]) -> list[str]:
    """Ours, then the user's. The token and the address, localhost, stay as Jupyter has them."""
    ours = {
        "--ServerApp.root_dir": folder,
        "--ServerApp.allow_root": True,
        "--LabApp.default_url": "/lab/tree/00_tour.ipynb",
        "--LabApp.app_settings_dir": SETTINGS,
        "--ServerApp.kernel_spec_manager_class": "rcnn_edu.classroom.kernel.OwnKernel",
        "--ServerApp.kernel_websocket_connection_class": CONNECTION,
        "--KernelManager.transport_encryption": "auto",
    }
    taken = {option.partition("=")[0] for option in given}  # Jupyter refuses an option twice
    return [*(f"{name}={value}" for name, value in ours.items() if name not in taken), *given]
