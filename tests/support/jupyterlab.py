"""A JupyterLab with temporary settings, in a browser that can reach nothing else."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager

from scripts.chromium import offline_chromium
from tests.support.browser import CSS
from tests.support.processes import ROOT

OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--expose-app-in-browser",
    "--ServerApp.ip=127.0.0.1",
    "--ServerApp.port=0",
    # These three would ask the web.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
FOLDERS = [
    "IPYTHONDIR",
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
    "JUPYTER_RUNTIME_DIR",
    "JUPYTERLAB_SETTINGS_DIR",
    "JUPYTERLAB_WORKSPACES_DIR",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # Or only the cells in view would be in the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
}
# It looks for language servers by running programs, which takes seconds.
SERVER = {"ServerApp": {"jpserver_extensions": {"jupyter_lsp": False}}}


class Lab:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.browser, 90, poll_frequency=0.1).until(lambda _: condition())

    def command(self, name, **arguments):
        """Start one of JupyterLab's commands."""
        self.browser.execute_script("jupyterapp.commands.execute(...arguments)", name, arguments)

    def ask(self, expression):
        """The value of some JavaScript, in which `panel` is the notebook in front."""
        code = f"const panel = jupyterapp.shell.currentWidget; return {expression}"
        return self.browser.execute_script(code)

    def open(self, name, notebook, **options):
        """No signature is stored for the file, so its outputs are not trusted."""
        _write(self.folder / name, notebook)
        self.command("docmanager:open", path=name, **options)
        self.until(lambda: self.ask("panel?.context?.isReady && panel.context.path") == name)

    def start(self, place):
        self.until(lambda: self.ask("panel.sessionContext.kernelDisplayStatus") == "idle")
        self.ask(f"panel.content.activeCellIndex = {place}")
        self.command("notebook:run-cell")

    def finish(self, place):
        self.until(lambda: self.ask(f"panel.model.cells.get({place}).executionCount"))

    def output(self, place):
        """The element that holds a cell's outputs."""
        cell = self.until(lambda: self.ask(f"panel.content.widgets[{place}]?.node"))
        return self.until(lambda: cell.find_elements(CSS, ".jp-OutputArea"))[0]


@contextmanager
def jupyterlab(folder):
    places = {name: folder / name for name in FOLDERS}
    for name, values in SETTINGS.items():
        path = places["JUPYTERLAB_SETTINGS_DIR"] / f"@jupyterlab/{name}.jupyterlab-settings"
        _write(path, values)
    _write(places["JUPYTER_CONFIG_DIR"] / "jupyter_server_config.json", SERVER)
    token = secrets.token_hex()
    environment = os.environ | places | {"JUPYTER_TOKEN": token, "PYTHONPATH": ROOT}
    command = [sys.executable, "-m", "jupyterlab", *OPTIONS]
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        try:
            port = _port(server, places["JUPYTER_RUNTIME_DIR"])
            with offline_chromium(port) as browser:
                browser.get(f"http://127.0.0.1:{port}/lab?token={token}")
                lab = Lab(browser, folder)
                lab.until(lambda: browser.find_elements(CSS, ".jp-Launcher"))
                lab.until(lambda: not browser.find_elements(CSS, "#jupyterlab-splash"))
                yield lab
        finally:
            server.terminate()


def _port(server, runtime):
    deadline = time.monotonic() + 90
    while server.poll() is None and time.monotonic() < deadline:
        # The server writes this page after the file that names its port.
        if any(runtime.glob("jpserver-*-open.html")):
            return json.loads(next(runtime.glob("jpserver-*.json")).read_text())["port"]
        time.sleep(0.1)
    raise RuntimeError("JupyterLab did not start")


def _write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")
