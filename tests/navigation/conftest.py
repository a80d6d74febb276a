import signal
import sys

import pytest

from evarium.cli.main import main

GRID = "type octile\nheight 4\nwidth 7\nmap\n...@.@.\n...@.@.\n.@...@.\n.....@.\n"
SCENARIOS = "version 1\n0\tg.map\t7\t4\t0\t0\t4\t0\t6.828427\n0\tg.map\t7\t4\t2\t2\t2\t2\t0\n"


@pytest.fixture
def evarium(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, to spare each test numba's start."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("evarium.cli.main.configure_logging", lambda: None)
    (tmp_path / "g.map").write_text(GRID)
    (tmp_path / "g.scen").write_text(SCENARIOS)
    on_interrupt = signal.getsignal(signal.SIGINT)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["evarium", *line.split()])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code or 0, *capsys.readouterr()

    yield run
    signal.signal(signal.SIGINT, on_interrupt)
