import os
import shutil
import sys

from hypothesis import HealthCheck, settings

settings.register_profile(
    "nnsim", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("nnsim")

os.environ.pop("WAYLAND_DISPLAY", None)  # the tests' windows belong on their own X display
if sys.platform == "linux" and not shutil.which("Xvfb"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
