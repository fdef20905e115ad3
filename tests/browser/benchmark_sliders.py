"""How fast a slider answers in real JupyterLab. `python tests/benchmarks sliders` runs this."""

import time

import pytest

SCENE = """
import time
import numpy as np
from rcnn_edu import views
from rcnn_edu.boxes import Detections
from rcnn_edu.datasets import load_photo
from rcnn_edu.proposals import propose
from rcnn_edu.suppression import nms

image = load_photo("motorbike")
boxes, scores = propose(image, 300), np.linspace(1, 0.1, 300)
feature_map = np.random.default_rng(0).random((384, 25, 37))
"""
REDRAW = """
from io import BytesIO
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

start = time.perf_counter()
for threshold in np.linspace(0, 1, 10):
    figure, kept = Figure(), set(nms(boxes, scores, threshold).tolist())
    axes = figure.subplots()
    axes.imshow(image)
    for index, (x1, y1, x2, y2) in enumerate(boxes):
        colour = "blue" if index in kept else "grey"
        axes.add_patch(Rectangle((x1, y1), x2 - x1, y2 - y1, fill=False, color=colour))
    figure.savefig(BytesIO(), format="png")
print((time.perf_counter() - start) * 100)
"""
SWEEP = """async (slider) => {
    const start = performance.now();
    for (let frame = 0; frame <= 100; frame++) {
        slider.value = frame / 100;
        slider.dispatchEvent(new Event("input", {bubbles: true}));
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 101;
}"""


def test_report_frame_times(lab):
    lab.run(SCENE, 'views.explore_nms(image, Detections(boxes, scores, np.zeros(300)), ["object"])')
    slider = lab.explorers.get_by_role("slider", name="IoU threshold")
    slider.scroll_into_view_if_needed()
    slider.evaluate(SWEEP)
    ours = slider.evaluate(SWEEP)
    assert lab.explorers.locator('.rcnn-box[data-role="detection"]').count() == 300
    print(f"\nexplore_nms, 300 boxes: {ours:.1f} ms a frame (the screen allows 16.7)")
    print(f"matplotlib's redraw alone: {float(lab.python(REDRAW)):.0f} ms")


NUDGE = """async (explorer) => {
    const box = explorer.querySelector(".rcnn-drag");
    const status = explorer.querySelector(".rcnn-status");
    const start = performance.now();
    for (let move = 0; move < 40; move++) {
        const answered = new Promise((done) => {
            const before = status.textContent;
            const watcher = new MutationObserver(() => {
                if (status.textContent !== before) done(watcher.disconnect());
            });
            watcher.observe(status, {childList: true, subtree: true, characterData: true});
        });
        const key = move % 2 ? "ArrowRight" : "ArrowLeft";
        box.dispatchEvent(new KeyboardEvent("keydown", {key, shiftKey: true}));
        await answered;
    }
    return (performance.now() - start) / 40;
}"""


@pytest.mark.parametrize(
    "call", ["explore_iou(image)", "explore_warp(image)", "explore_pyramid(image, feature_map)"]
)
def test_report_round_trips(lab, call):
    lab.run(SCENE, f"views.{call}")
    explorer = lab.explorers.first
    explorer.scroll_into_view_if_needed()
    explorer.evaluate(NUDGE)
    print(f"\n{call}: {explorer.evaluate(NUDGE):.0f} ms from a move to the kernel's answer")


def test_report_the_tours_first_picture(lab):
    lab.open("00_tour.ipynb")
    lab.command("notebook:clear-all-cell-outputs")
    pictures = lab.page.locator(".jp-OutputArea img")
    assert pictures.count() == 0
    start = time.perf_counter()
    lab.run_cell(1)
    pictures.first.wait_for()
    print(f"\nThe tour's first picture, in a fresh kernel: {time.perf_counter() - start:.1f} s")
