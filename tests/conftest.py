import atexit
import os
import shutil
import sys
import tempfile

from hypothesis import HealthCheck, settings

settings.register_profile(
    "nnsim", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("nnsim")

os.environ["NNSIM_FOLDER"] = tempfile.mkdtemp(prefix="nnsim-tests-")  # away from the drafts of whoever runs them
atexit.register(shutil.rmtree, os.environ["NNSIM_FOLDER"], ignore_errors=True)
os.environ.pop("WAYLAND_DISPLAY", None)  # the tests' windows belong on their own X display
if sys.platform == "linux" and not shutil.which("Xvfb"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
