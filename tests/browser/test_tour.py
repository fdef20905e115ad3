"""The tour in real JupyterLab: the trace explorer shows the trace, and a phone photo arrives."""

import json
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from rcnn_edu.datasets import load_photo, photo_path
from rcnn_edu.images import decode_image, shrink
from rcnn_edu.warping import warp

SECOND_BEST = """
import json
from rcnn_edu.boxes import box_iou
one = detector.suppress(candidates, -np.inf)[1]
source, label = trace.sources[one], candidates.labels[one]
print(json.dumps({
    "box": candidates.boxes[one].tolist(), "proposal": trace.proposals[source].tolist(),
    "class": detector.classes[label], "score": candidates.scores[one],
    "proposals": len(trace.proposals), "yes": int((trace.scores[:, label] > 0).sum()),
    "found": found.boxes.tolist(),
    "overlapping": candidates.boxes[
        (candidates.labels == label) & (box_iou([candidates.boxes[one]], candidates.boxes)[0] > 0.3)
    ].round(1).tolist(),
}))
"""


def drawn(explorer, *roles):
    """The (N, 4) boxes on the photo in any of these roles, bottom one first."""
    boxes = explorer.locator(", ".join(f'.rcnn-box[data-role="{role}"]' for role in roles))
    script = """(all) => all.map((box) => box.getBBox())
        .map(({x, y, width, height}) => [x, y, x + width, y + height])"""
    return np.reshape(boxes.evaluate_all(script), (-1, 4))


def near(expected):
    return pytest.approx(np.reshape(expected, (-1, 4)), abs=0.11)


def test_tracing_a_detection_back(lab, page):
    lab.run_lesson("00_tour.ipynb")
    explorer = page.get_by_role("group", name="Trace explorer")
    stage, status = explorer.get_by_role("slider", name="Stage"), explorer.get_by_role("status")
    back = explorer.get_by_role("button", name="Back")
    one = json.loads(lab.python(SECOND_BEST))

    expect(stage).to_have_attribute("aria-valuetext", "Result")
    assert drawn(explorer, "detection")[np.roll(range(len(one["found"])), 1)] == near(one["found"])
    explorer.get_by_role("combobox", name="Follow").select_option(index=1)
    assert drawn(explorer, "detection", "ignored")[-1:] == near(one["box"])

    back.click()  # NMS
    assert drawn(explorer, "detection") == near(one["box"])
    for box in drawn(explorer, "negative"):
        assert abs(one["overlapping"] - box).max(axis=1).min() < 0.11
    back.click()  # regression
    assert drawn(explorer, "focus", "detection") == near([one["proposal"], one["box"]])
    expect(explorer.locator(".rcnn-trace-arrow")).to_have_count(4)
    stage.press("ArrowLeft")  # the SVMs
    expect(status).to_contain_text(f"The {one['class']} SVM gave {one['score']:.2f}")
    assert len(drawn(explorer, "positive")) == one["yes"]
    explorer.get_by_role("button", name="Propose").click()
    assert len(drawn(explorer, "proposal")) == one["proposals"]
    expect(status).to_contain_text("proposed 180 boxes, knowing nothing of classes. The best 8,")
    assert drawn(explorer, "focus") == near(one["proposal"])

    explorer.get_by_role("button", name="Next").click()
    expect(explorer.locator('[aria-pressed="true"]')).to_have_attribute("aria-label", "Warp")
    expect(explorer.locator(".rcnn-trace-shade")).to_have_count(1)
    shown = decode_image(b64decode(explorer.locator("img").get_attribute("src").split(",")[1]))
    crop = warp(shrink(load_photo("motorbike")), [one["proposal"]])[0]
    assert abs(shown.astype(int) - crop).mean() < 6  # JPEG's loss

    stage.fill("5")
    explorer.get_by_role("button", name="Play").click()
    expect(stage).to_have_attribute("aria-valuetext", "Result")

    # A click on the photo follows the smallest detection under it.
    boxes = np.array(one["found"])
    smallest = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1).argmin()
    explorer.get_by_role("combobox").select_option(index=7)
    order = drawn(explorer, "detection")
    place = abs(order - boxes[smallest]).max(axis=1).argmin()
    target = explorer.locator('.rcnn-box[data-role="detection"]').nth(int(place))
    target.scroll_into_view_if_needed()
    area = target.bounding_box()
    page.mouse.click(area["x"] + area["width"] / 2, area["y"] + area["height"] / 2)
    assert explorer.get_by_role("combobox").evaluate("(el) => el.selectedIndex") == smallest

    # The upload runs the detector: the tour's own photo gives the tour's own answer.
    upload = page.get_by_role("group", name="Photo upload")
    upload.get_by_label("Choose a photo").set_input_files(photo_path("motorbike"))
    expect(upload.get_by_role("status")).to_contain_text("Found:")
    scale = np.tile(
        np.divide(load_photo("motorbike").shape, shrink(load_photo("motorbike")).shape)[1::-1], 2
    )
    assert drawn(upload, "detection")[::-1] == pytest.approx(boxes * scale, abs=1)

    page.set_viewport_size({"width": 420, "height": 900})
    page.wait_for_function("document.querySelector('.rcnn').clientWidth < 420")
    for each in (explorer, upload):
        assert each.evaluate("(el) => el.scrollWidth <= el.clientWidth")


def test_uploading_phone_photos(lab, page, tmp_path):
    lab.run("from rcnn_edu import views\nupload = views.upload_photo(folder='uploads')\nupload")
    upload, folder = lab.explorers.first, lab.server.root / "uploads"
    status, chooser = upload.get_by_role("status"), upload.get_by_label("Choose a photo")
    line = upload.get_by_label("The line to copy")

    noise = np.random.default_rng(0).integers(256, size=(2000, 3000, 3), dtype=np.uint8)
    exif = Image.Exif()
    exif[0x0112] = 6  # taken with the phone upright
    Image.fromarray(noise).save(
        large := tmp_path / "我的 cat.jpg", quality=100, subsampling=0, exif=exif
    )
    assert large.stat().st_size > 10 * 2**20
    chooser.set_input_files(large)
    expect(line).to_have_value('PHOTO = "uploads/我的 cat.jpg"')
    expect(status).to_contain_text("2000 × 3000")
    assert (folder / large.name).read_bytes() == large.read_bytes()
    lab.python(f"from rcnn_edu.datasets import load_photo\n{line.input_value()}")
    assert lab.python("print(load_photo(PHOTO).shape)") == "(3000, 2000, 3)"

    chooser.set_input_files({"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"words"})
    expect(status).to_contain_text("notes.jpg is not a photo")
    chooser.set_input_files({"name": "nothing.jpg", "mimeType": "image/jpeg", "buffer": b""})
    expect(status).to_contain_text("nothing.jpg is empty")

    # Dropped, not chosen, and after a reload. A browser cannot show HEIC, but the answer is JPEG.
    lab.reload()
    Image.new("RGB", (64, 48), "teal").save(heic := BytesIO(), "HEIF")
    drop = """(zone, [name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        zone.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
    }"""
    upload.locator(".rcnn-upload-zone").evaluate(drop, ["IMG_1.HEIC", list(heic.getvalue())])
    expect(line).to_have_value('PHOTO = "uploads/IMG_1.HEIC"')
    assert upload.locator("image").get_attribute("href").startswith("data:image/jpeg")
    upload.locator(".rcnn-upload-zone").evaluate(drop, ["film.mov", 200 * 10**6 + 1])
    expect(status).to_contain_text("film.mov is over the limit of 200 MB")
    assert sorted(path.name for path in folder.iterdir()) == ["IMG_1.HEIC", large.name]
