import json
import subprocess
import sys

import pytest

from evarium.evolution.export import export_program, python_module


@pytest.fixture
def exported():
    """Exports a program both ways, and gives the Python as a module that has passed its check."""

    def export(problem, text):
        source = export_program(problem, text, "a test")
        assert "evarium" not in source.partition('\n"""\n')[2].lower()
        assert json.loads(export_program(problem, text, "a test", as_json=True))["version"] == 1
        module = python_module.execute(source)
        assert module.TEST_VECTORS
        module.source = source
        return module

    return export


@pytest.fixture
def run_alone():
    """Runs a file in a Python that can import the standard library and nothing else."""

    def run(path):
        return subprocess.run([sys.executable, "-I", "-S", path], capture_output=True, text=True)

    return run
