"""JupyterHub for a class: one read-only install, one read-only cache, a copy for each student."""

import os
import sys
from pathlib import Path

c = get_config()  # noqa: F821

# Students are the server's own users in the group "students", and log in with their passwords.
c.PAMAuthenticator.allowed_groups = {"students"}
# Passwords need HTTPS: put a reverse proxy in front, or set JupyterHub.ssl_cert and ssl_key.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# The hub drops every variable that is not named here.
c.Spawner.env_keep = ["LANG", "LC_ALL", "PYTHONPATH", "RCNN_EDU_CACHE", "RCNN_EDU_PRECISION"]
os.environ.setdefault("RCNN_EDU_CACHE", "/srv/rcnn/cache")

# With local users this only sets CPU_LIMIT, which the course takes as its number of threads.
c.Spawner.cpu_limit = threads = 1
c.Spawner.environment = {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", os.defpath]),
    "HF_HUB_OFFLINE": "1",  # weights that the cache lacks are an error at once
    "OMP_NUM_THREADS": str(threads),  # for cells that use NumPy or scikit-learn directly
    "OPENBLAS_NUM_THREADS": str(threads),
}

# This runs as the student. numba's cache holds code, so a shared one must never be writable:
# each student has their own, which starts as a copy of the shared one if there is one.
START = """
export NUMBA_CACHE_DIR="$HOME/.cache/numba"
mkdir -p "$NUMBA_CACHE_DIR"
if [ -d "$RCNN_EDU_CACHE/numba" ]; then
    cp -R --no-preserve=mode "$RCNN_EDU_CACHE/numba/." "$NUMBA_CACHE_DIR"
fi
python -P -m rcnn_edu copy "$HOME/rcnn-course"
exec jupyterhub-singleuser "$@"
"""
c.Spawner.cmd = ["sh", "-c", START, "start"]
c.Spawner.notebook_dir = "~/rcnn-course"
c.Spawner.default_url = "/lab/tree/00_tour.ipynb"
c.Spawner.http_timeout = 300  # a whole class logs in within the same minute

c.Spawner.args = [
    # The course's Python, even for a student who has installed a kernel of their own.
    "--ServerApp.kernel_spec_manager_class=rcnn_edu.classroom.kernel.OwnKernel",
    # Explorers get their answers with no delay from TCP.
    "--ServerApp.kernel_websocket_connection_class=rcnn_edu.classroom.connection.PromptConnection",
    # Kernels listen on local ports, which every student on the server can reach.
    "--KernelManager.transport_encryption=auto",
    # A kernel keeps its memory after its tab is closed. Free it after an idle hour.
    "--MappingKernelManager.cull_idle_timeout=3600",
]
