"""Run the lessons and store their outputs in the form that reads well with no kernel."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from traitlets.config import Config

from rcnn_edu.files import write_atomically
from rcnn_edu.progress import progress
from rcnn_edu.resources import NOTEBOOKS

WIDGET = "application/vnd.jupyter.widget-view+json"
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def refresh(paths: Iterable[str | Path] = ()) -> None:
    """Run and store each notebook, or every lesson. One that fails is left as it was."""
    notebooks = [Path(path) for path in paths] or sorted(NOTEBOOKS.glob("*.ipynb"))
    for path in progress(notebooks, "Running notebooks"):
        text = nbformat.writes(stored_form(run_notebook(path))) + "\n"
        write_atomically(path, text.encode("utf-8"))


def run_notebook(path: Path) -> NotebookNode:
    """The notebook at `path`, run from top to bottom in a fresh kernel."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook,
        kernel_name=KERNEL["name"],
        record_timing=False,
        config=Config(KernelManager={"transport_encryption": "auto"}),
        store_widget_state=False,
        resources={"metadata": {"path": str(path.parent)}},
    )
    try:  # a first download's bar is a widget, and would be stored as if it were an explorer
        return client.execute(env={**os.environ, "HF_HUB_DISABLE_PROGRESS_BARS": "1"})
    except CellExecutionError as error:
        raise ValueError(f"{path} did not run to its end: mend this cell.\n{error}") from None


def stored_form(notebook: NotebookNode) -> NotebookNode:
    """Strip a run notebook of all that needs a kernel, or that differs from one run to the next."""
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
    notebook.nbformat_minor = 5  # the first with cell ids
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = _without_progress_bars(cell.outputs)
            for output in cell.outputs:
                _keep_the_still(output.get("data", {}))
    return notebook


def _keep_the_still(data: dict) -> None:
    was_live = data.pop(WIDGET, None)  # if stored, it shows as "model not found"
    if any(mime.startswith("image/") for mime in data):
        data.pop("text/html", None)  # the same picture again; the alt text stays in the metadata
    elif was_live:
        data["text/plain"] = "Run this cell in JupyterLab to get its controls."


def _without_progress_bars(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join neighbouring pieces of a stream, and leave only what a terminal would still show."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if output.output_type == "stream" and joined and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    for output in joined:
        if output.output_type == "stream":
            text = re.sub(r"\n+\r[^\n]*?(\x1b\[A)+", "", output.text)  # a bar below another bar
            output.text = re.sub(r"(?m)^.*\r", "", text.replace("\r\n", "\n"))
    return [output for output in joined if output.output_type != "stream" or output.text.strip()]
