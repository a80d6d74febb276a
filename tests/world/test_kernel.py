import importlib
import shutil
import sys
from unittest import mock

from evarium.sim_bridge import kernel

CALLEE = """
from kernel import kernel

@kernel(inline="always")
def answer():
    return {}
"""
CALLER = """
from kernel import kernel
from one.callee import answer

@kernel
def twice():
    return 2 * answer()
"""


def test_the_cache_follows_a_simulators_own_sources_and_no_others(tmp_path, monkeypatch):
    def result_and_cache_hits(answer, other_source):
        (tmp_path / "one/callee.py").write_text(CALLEE.format(answer))
        (tmp_path / "other/rules.py").write_text(other_source)
        for name in ("kernel", "one", "one.caller", "one.callee"):
            sys.modules.pop(name, None)
        with mock.patch.object(sys, "dont_write_bytecode", True):
            twice = importlib.import_module("one.caller").twice
        return twice(), sum(twice.stats.cache_hits.values())

    shutil.copy(kernel.__file__, tmp_path)
    (tmp_path / "one").mkdir()
    (tmp_path / "other").mkdir()
    (tmp_path / "one/caller.py").write_text(CALLER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    assert result_and_cache_hits(1, "") == (2, 0)
    assert result_and_cache_hits(1, "# edited") == (2, 1)
    assert result_and_cache_hits(4, "# edited") == (8, 0)
