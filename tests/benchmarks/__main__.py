"""Every benchmark, on an otherwise idle machine:

python tests/benchmarks [peers] [lessons] [sizes] [sliders] [--dataset FOLDER] [--photos N]
"""

import argparse
import subprocess
import sys
from importlib import import_module
from pathlib import Path

PARTS = ["peers", "lessons", "sizes", "sliders"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"default: {' '.join(PARTS)}")
parser.add_argument("--dataset", default="voc2007", help="its test photos are timed")
parser.add_argument("--photos", type=int, default=40, help="for proposals; slower work takes fewer")
parser.add_argument("--folder-photos", type=int, default=1000, help="in the larger folder")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"there is no benchmark {unknown.pop()!r}")

for part in options.parts or PARTS:
    print(f"\n## {part}\n", flush=True)
    if part == "sliders":  # it borrows the browser tests' JupyterLab
        script = Path(__file__).parents[1] / "browser" / "benchmark_sliders.py"
        subprocess.run([sys.executable, "-m", "pytest", "-qs", script], check=True)
    else:
        import_module(part).run(options)
