"""A real browser, and a real JupyterLab on loopback.

`bare(explorer)` opens a tabled explorer with no kernel, which is quick. `lab.run(cells)` and
`lab.run_lesson(name)` run a notebook in JupyterLab. A JavaScript error fails the test.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from rcnn_edu.classroom.lab import CONNECTION
from rcnn_edu.classroom.refresh import KERNEL
from rcnn_edu.resources import NOTEBOOKS

PATIENCE = 120  # seconds; a busy machine is slow, and nothing here is timed
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # cells off the screen are drawn too
}
NOTEBOOK = "jupyterapp.shell.currentWidget"


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    reason = "no Chromium on PATH: install one to run the browser tests"
    pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


# Playwright holds the thread's event loop while it runs, so it must stop before other tests start.
@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=PATIENCE * 1000 / 4)
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1200, "height": 1000})
    page.set_default_timeout(PATIENCE * 1000)
    errors = []
    page.on("pageerror", lambda error: errors.append(error.stack or error.message))
    yield page
    page.context.close()
    # Explorers load from blob: and data: URLs. JupyterLab's own errors are not ours to mend.
    assert not [error[:500] for error in errors if "blob:" in error or "data:" in error]


@pytest.fixture
def bare(page, tmp_path):
    """Open a tabled explorer in a plain page, from disk, and give its root element."""

    def open_explorer(explorer):
        path = tmp_path / "explorer.html"
        head = (
            '<!doctype html><meta charset="utf-8"><meta name="color-scheme" content="light dark">'
        )
        path.write_text(head + explorer.to_html(), encoding="utf-8")
        page.goto(path.as_uri())
        expect(page.locator(".rcnn")).to_be_visible()
        return page.locator(".rcnn")

    return open_explorer


class Server:
    """JupyterLab's process, with its own settings, serving a copy of the lessons."""

    def __init__(self, home):
        self.root = shutil.copytree(NOTEBOOKS, home / "notebooks")
        self.token = secrets.token_hex()
        for name, values in SETTINGS.items():
            path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(values), encoding="utf-8")
        folders = {
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        }
        environment = os.environ | {name: str(home / part) for name, part in folders.items()}
        command = [
            *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
            *("--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={self.token}"),
            f"--ServerApp.kernel_websocket_connection_class={CONNECTION}",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--ServerApp.jpserver_extensions=jupyter_lsp=False",
            "--ServerApp.jpserver_extensions=nbgrader=False",
        ]
        self.home, self.log = home, home / "server.log"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, cwd=self.root, env=environment, stdout=log, stderr=log
            )

    def wait_until_it_answers(self):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                (info,) = (self.home / "runtime").glob("jpserver-*.json")
                self.url = f"http://127.0.0.1:{json.loads(info.read_bytes())['port']}"
                return self.ask("status")
            except (ValueError, OSError):
                time.sleep(0.3)
        pytest.fail(f"JupyterLab did not start:\n{self.log.read_text(encoding='utf-8')}")

    def ask(self, path, method="GET"):
        headers = {"Authorization": f"token {self.token}"}
        request = Request(f"{self.url}/api/{path}", headers=headers, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as answer:
            return json.loads(answer.read() or "null")


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("lab"))
    try:
        server.wait_until_it_answers()
        yield server
    finally:
        server.process.terminate()
        server.process.wait(PATIENCE)


class Lab:
    """One browser tab on JupyterLab."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.cells = page.locator(".jp-Notebook .jp-Cell")
        self.explorers = page.locator(".jp-Notebook .rcnn")

    def run(self, *sources):
        """Run a new notebook with these code cells."""
        name = f"{secrets.token_hex(4)}.ipynb"
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
        nbformat.write(notebook, self.server.root / name)
        self.run_lesson(name)

    def run_lesson(self, name):
        """Open a notebook, such as "08_nms.ipynb", and run all of it. No cell may fail."""
        self.open(name)
        self.run_all()

    def run_all(self):
        self.command("notebook:run-all-cells")
        errors = self.page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
        assert errors.all_inner_texts() == []

    def open(self, name):
        """Open a notebook without running it."""
        self.page.goto(f"{self.server.url}/doc/tree/{name}?token={self.server.token}")
        self._wait_for_kernel()
        if self.page.evaluate("!jupyterapp.shell.leftCollapsed"):
            self.command("application:toggle-left-area")

    def reload(self):
        """Save, then reload the page. The kernel lives on."""
        self.page.evaluate(f"{NOTEBOOK}.context.save()")
        self.page.reload()
        self._wait_for_kernel()

    def run_cell(self, index):
        self.page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {index}")
        self.command("notebook:run-cell")

    def python(self, code):
        """Run `code` in the notebook's kernel, and give what it prints."""
        return self.page.evaluate(
            f"""async (code) => {{
                const run = {NOTEBOOK}.sessionContext.session.kernel.requestExecute({{code}});
                let printed = "";
                run.onIOPub = ({{content}}) => {{ printed += content.text ?? ""; }};
                const {{content}} = await run.done;
                if (content.status !== "ok") throw Error(content.ename + ": " + content.evalue);
                return printed.trim();
            }}""",
            code,
        )

    def command(self, name, **arguments):
        """Run one of JupyterLab's commands, and wait for it."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(script, [name, arguments])

    def dark(self):
        """Switch to the dark theme, for this test."""
        self.command("apputils:change-theme", theme="JupyterLab Dark")
        self.page.wait_for_selector('body[data-jp-theme-light="false"]', state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def screenshots(self, folder):
        """Save the whole notebook as 00.png, 01.png, ..., one screenful each."""
        scroller = self.page.locator(".jp-Notebook .jp-WindowedPanel-outer")
        total, screenful = scroller.evaluate("(el) => [el.scrollHeight, el.clientHeight]")
        for number, top in enumerate(range(0, total - screenful + 40, screenful - 40)):
            scroller.evaluate("(el, top) => { el.scrollTop = top; }", top)
            self.page.screenshot(path=f"{folder}/{number:02}.png")

    def _wait_for_kernel(self):
        kernel = f"window.{NOTEBOOK.replace('.', '?.')}?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.status === 'idle'", polling=300)
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")


@pytest.fixture
def lab(page, server):
    yield Lab(page, server)
    page.goto("about:blank")
    for session in server.ask("sessions"):
        server.ask(f"sessions/{session['id']}", "DELETE")
    for leftover in ("workspaces/*", "settings/@jupyterlab/apputils-extension/themes.*"):
        for path in server.home.glob(leftover):
            path.unlink()
