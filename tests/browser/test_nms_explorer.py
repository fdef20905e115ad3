"""The NMS explorer: what the browser draws is what `nms` keeps."""

import numpy as np
import pytest
from playwright.sync_api import expect

from rcnn_edu import views
from rcnn_edu.boxes import Detections
from rcnn_edu.suppression import nms, nms_steps

SCENE = """
import numpy as np
from rcnn_edu import views
from rcnn_edu.boxes import Detections

random = np.random.default_rng(0)
image = np.full((300, 400, 3), 200, np.uint8)
objects = np.array([[40, 40, 160, 200], [130, 70, 260, 250], [270, 30, 370, 140]])
boxes = objects[random.integers(3, size=60)] + random.normal(0, 12, (60, 4))
candidates = Detections(boxes, random.normal(0, 1, 60), np.arange(60) % 2)
classes = ["cat", "<b>猫</b></script> $5 to $9"]
"""
scene = {}
exec(SCENE, scene)
CANDIDATES, CLASSES = scene["candidates"], scene["classes"]


def expected(iou_threshold, score_threshold=0.0, label=0):
    rows = np.flatnonzero(CANDIDATES.labels == label)
    kept = rows[nms(CANDIDATES.boxes[rows], CANDIDATES.scores[rows], iou_threshold)]
    return sorted(kept[CANDIDATES.scores[kept] >= score_threshold].tolist())


def drawn(explorer, role="detection"):
    boxes = explorer.locator(f'.rcnn-box[data-role="{role}"]')
    return sorted(boxes.evaluate_all("(boxes) => boxes.map((box) => Number(box.dataset.id))"))


def slider(explorer, name):
    return explorer.get_by_role("slider", name=name)


@pytest.fixture
def explorer(bare):
    return bare(views.explore_nms(scene["image"], CANDIDATES, CLASSES, class_name="cat"))


def test_both_thresholds_and_the_class_picker(explorer):
    for label, name in enumerate(CLASSES):
        explorer.get_by_role("combobox", name="Class").select_option(label=name)
        for iou, score in [(0, 0), (0.3, -1), (0.57, 0.5), (0.7, -1), (1, 0)]:
            slider(explorer, "IoU threshold").fill(str(iou))
            slider(explorer, "Score threshold").fill(str(score))
            assert drawn(explorer) == expected(iou, score, label)
    assert explorer.locator("b").count() == 0  # the class name stayed text


def test_each_step_shows_that_round(explorer):
    rows = np.flatnonzero(CANDIDATES.labels == 0)
    slider(explorer, "IoU threshold").fill("0.6")
    rounds = nms_steps(CANDIDATES.boxes[rows], CANDIDATES.scores[rows], 0.6)
    for number, step in enumerate(rounds, 1):
        slider(explorer, "Step").fill(str(number))
        assert drawn(explorer, "focus") == [rows[step.winner]]
        assert drawn(explorer, "proposal") == sorted(rows[step.rivals[~step.suppressed]])
        rivals = explorer.locator('[data-state="waiting"], [data-state="falling"]')
        shown = rivals.locator("td:nth-child(3)").all_text_contents()
        assert [float(iou) for iou in shown] == pytest.approx(step.ious, abs=6e-4)


def test_play_runs_from_the_start_to_the_result(explorer, page):
    page.clock.install()
    explorer.get_by_role("button", name="Play").click()
    assert len(drawn(explorer, "proposal")) == 30
    page.clock.run_for(1500)
    explorer.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    expect(explorer.get_by_role("status")).to_contain_text("Round 1:")
    explorer.get_by_role("button", name="Play").click()
    page.clock.run_for(60_000)
    assert drawn(explorer) == expected(0.3)
    expect(explorer.get_by_role("button")).to_have_text("Play")


def test_pointing_says_which_box_suppressed_which(bare, page):
    pair = Detections([[50, 50, 150, 150], [100, 50, 200, 150]], [2, 1], [0, 0])
    explorer = bare(views.explore_nms(scene["image"], pair, ["cat"], names="AB"))
    note, verdict = (
        explorer.locator(".rcnn-note"),
        "B, score 1.00: suppressed by A, at an IoU of 0.333.",
    )
    edge = explorer.locator('.rcnn-box[data-id="1"]').bounding_box()
    page.mouse.move(edge["x"] + edge["width"] - 2, edge["y"] + edge["height"] / 2)
    expect(note).to_have_text(verdict)
    explorer.locator("tbody tr").first.hover()
    expect(note).to_have_text("A, score 2.00: kept. It suppressed 1 box.")
    explorer.locator(".rcnn-queue").press("ArrowDown")
    expect(note).to_have_text(verdict)


def test_a_long_queue_is_right_in_sight_at_once_and_everywhere_after_a_pause(bare, page):
    boxes = np.arange(150)[:, None] * [1, 0, 1, 0] + [0, 50, 60, 150]
    crowd = Detections(boxes, np.linspace(2, 1, 150), np.zeros(150))
    page.clock.install(time=0)
    explorer = bare(views.explore_nms(scene["image"], crowd, ["cat"]))
    page.clock.pause_at(3600)

    def kept_lines():
        states = explorer.locator("tbody tr").evaluate_all(
            "(all) => all.map((tr) => tr.dataset.state)"
        )
        return np.flatnonzero(np.array(states) == "kept").tolist()

    slider(explorer, "IoU threshold").fill("1")
    assert kept_lines()[:14] == list(range(14))
    slider(explorer, "IoU threshold").fill("0.8")
    page.clock.run_for(200)
    assert kept_lines() == nms(boxes, crowd.scores, 0.8).tolist()


def test_no_boxes(bare):
    explorer = bare(views.explore_nms(scene["image"], CANDIDATES[:0], CLASSES))
    expect(explorer.get_by_role("status")).to_contain_text("Of 0 boxes")


def test_in_jupyterlab(lab, page):
    show = "{0} = views.explore_nms(image, candidates, classes, class_name='cat')\n{0}"
    lab.run(SCENE, show.format("first"), show.format("second"))
    expect(lab.explorers).to_have_count(2)
    first, second = lab.explorers.all()
    iou = slider(first, "IoU threshold")

    # By mouse.
    iou.scroll_into_view_if_needed()
    track = iou.bounding_box()
    page.mouse.move(track["x"] + 0.3 * track["width"], track["y"] + track["height"] / 2)
    page.mouse.down()
    page.mouse.move(track["x"] + 0.7 * track["width"], track["y"] + track["height"] / 2, steps=5)
    page.mouse.up()
    dragged = float(iou.input_value())
    assert 0.65 < dragged < 0.75
    assert drawn(first) == expected(dragged) != expected(0.3)

    # By keyboard: JupyterLab must not take the arrow keys.
    for key in ["ArrowLeft"] * 6 + ["ArrowDown"] * 6 + ["ArrowUp", "ArrowRight"]:
        page.keyboard.press(key)
    keyed = round(dragged - 0.1, 2)
    assert float(iou.input_value()) == keyed
    assert drawn(first) == expected(keyed) != expected(dragged)
    assert drawn(second) == expected(0.3)

    # The other controls; and Python sees them all.
    first.get_by_role("combobox").select_option(index=1)
    slider(first, "Score threshold").fill("-1")
    label = CLASSES.index(first.get_by_role("combobox").input_value())
    assert drawn(first) == expected(keyed, -1, label)
    slider(first, "Step").fill("2")
    for _ in range(100):
        if lab.python("print(first.step)") == "2":
            break
    assert lab.python("print(sorted(first.kept.tolist()))") == str(expected(keyed, -1, label))
    first.get_by_role("button", name="Play").click()
    expect(first.get_by_role("status")).to_contain_text("Kept:")

    # Python sets a control, and a second run of the cell starts afresh.
    lab.python("second.iou_threshold = 0.8")
    expect(slider(second, "IoU threshold")).to_have_value("0.8")
    assert drawn(second) == expected(0.8)
    lab.run_cell(2)
    expect(slider(second, "IoU threshold")).to_have_value("0.3")
    expect(lab.explorers).to_have_count(2)

    lab.reload()
    expect(iou).to_have_value(str(keyed))
    iou.fill("0.5")
    assert drawn(first) == expected(0.5, -1, label)

    page.set_viewport_size({"width": 420, "height": 900})
    page.wait_for_function("document.querySelector('.rcnn').clientWidth < 420")
    assert first.evaluate("(el) => el.scrollWidth <= el.clientWidth")
    assert first.locator(".rcnn-photo > svg").bounding_box()["width"] > 200

    lab.dark()
    expect(first).to_have_css("background-color", "rgb(33, 33, 33)")
    expect(first).to_have_css("color", "rgb(255, 255, 255)")
