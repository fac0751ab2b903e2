"""What the hooks of pytest and unittest share."""
import io
import json
import os
import time

FOLDER = os.path.dirname(__file__)
with open(os.path.join(FOLDER, "settings.json"), encoding="utf-8") as file:
    SETTINGS = json.load(file)

# In a narrow run: the real path and the titles of each selected test. No titles select the whole file.
SELECTED = [
    (os.path.realpath(os.path.join(SETTINGS["root"], test["file"])), test["titles"])
    for test in SETTINGS.get("only", {}).get("tests", {}).get("python", [])
]


def claim():
    """Keeps the runner's own children from being hooked too."""
    os.environ["COUNTERSIGN_RUNNER"] = "1"
    paths = [path for path in os.environ.pop("PYTHONPATH", "").split(os.pathsep) if path and path != FOLDER]
    if paths:
        os.environ["PYTHONPATH"] = os.pathsep.join(paths)


def open_report(name):
    """The report exists from the start, so that a runner that dies is known to have left it unfinished."""
    path = "%s-%s-%d-%d" % (SETTINGS["reports"], name, time.time() * 1e6, os.getpid())
    return io.FileIO(path, "a")
