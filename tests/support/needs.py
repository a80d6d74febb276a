"""System packages that some tests need. Without one they skip, which CI counts as a failure."""

import ctypes.util
import shutil
import sys

import pytest

needs_opengl = pytest.mark.skipif(
    sys.platform == "linux" and not ctypes.util.find_library("EGL"), reason="needs Mesa's EGL"
)


def need_programs(*names):
    if missing := [name for name in names if not shutil.which(name)]:
        pytest.skip(f"needs {', '.join(missing)} on the PATH")
