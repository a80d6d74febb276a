import json
import signal
import sys

import pytest
from PIL import Image

from evarium.cli.main import main
from evarium.lab.explore.expedition import Expedition
from evarium.navigation.geojson import load_map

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


def test_it_maps_scores_scenarios_and_writes_every_file(evarium, tmp_path):
    files = "--out m.geojson --ros m.yaml --png m.png"
    status, out, _ = evarium(f"explore g.map --scen g.scen --agents 2 {files} --json")
    report = json.loads(out)
    assert (status, report["stopped"], report["collisions"]) == (0, "mapped", 0)
    assert report["coverage"] >= 0.99 and report["links"] >= report["areas"] - 1
    assert (report["scenarios"], report["reached"]) == (2, 2)
    assert 0.8 < report["route_ratio"] <= 1 and 0.9 < report["spl"] <= 1
    assert len(load_map(tmp_path / "m.geojson").areas) == report["areas"]
    assert len(Image.open(tmp_path / "m.png").getcolors(10**6)) > 50
    assert (tmp_path / "m.pgm").read_bytes().startswith(b"P5")


def test_a_step_limit_is_named_and_filmed(evarium, tmp_path):
    status, out, _ = evarium("explore g.map --max-steps 60 --gif m.gif")
    assert status == 1 and "ran out of steps" in out
    assert Image.open(tmp_path / "m.gif").n_frames > 5


@pytest.mark.parametrize(
    ("goal", "ending"), [("4.5,0.5", (0, "arrived")), ("6.5,1.5", (1, "unreachable"))]
)
def test_goals(evarium, goal, ending):
    status, out, _ = evarium(f"explore g.map --from 0.5,0.5 --to {goal} --json")
    assert (status, json.loads(out)["stopped"]) == ending


def test_ctrl_c_keeps_the_map_so_far(evarium, monkeypatch):
    step = Expedition.step

    def step_and_interrupt(expedition):
        step(expedition)
        if expedition.world.name == "g" and expedition.steps == 75:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(Expedition, "step", step_and_interrupt)
        status, out, _ = evarium("explore g.map --out m.geojson --json")
    assert (status, json.loads(out)["stopped"], json.loads(out)["areas"]) == (130, "interrupted", 1)
    assert json.loads(evarium("explore g.map --map m.geojson --json")[1])["coverage"] >= 0.99
    assert "not a map of maze" in evarium("explore maze --map m.geojson")[2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--from 3.5,0.5", "inside a wall"),
        ("--to 3.5,0.5", "inside a wall"),
        ("--to north", "X,Y"),
        ("--to nan,1", "X,Y"),
        ("--radius 0", "radius"),
        ("--radius 3", "does not fit"),
        ("--png g.map", "already the world"),
        ("--out nowhere/m.geojson", "no folder"),
        ("--map g.scen", "not GeoJSON"),
        ("--detector oracle", "rule, network"),
    ],
)
def test_bad_input_gets_one_line(evarium, options, cause):
    status, out, errors = evarium(f"explore g.map {options}")
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_a_trained_network_can_be_used(evarium):
    status, out, _ = evarium("train n.json --worlds 2 --epochs 10 --json")
    assert status == 0 and json.loads(out)["held_out_error"] < 0.15
    assert json.loads(evarium("explore g.map --detector n.json --json")[1])["coverage"] > 0.9
