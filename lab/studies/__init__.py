"""Studies: several configurations, each run with many seeds, and then compared.

    study = load_study(Path("selection.toml"))
    # or: Study({"plain": Configuration("quintic", {"size_limit": False})}, seeds=range(30))
    outcome = run_study(study, Path("runs/selection"))  # continues where it stopped
    groups = gather([Path("runs/selection")])  # each one's `runs` have `result` and `generations`
    report = write_report(groups, Path("runs/selection/report"))

For figures of other kinds, `statistics` has the tests, `plots` the curves and `charts` the look.
"""

from evarium.lab.studies.groups import Group, Run, gather
from evarium.lab.studies.plan import Configuration, Study, load_study
from evarium.lab.studies.report import Report, write_report
from evarium.lab.studies.running import Outcome, Progress, run_study

__all__ = [
    "Configuration",
    "Group",
    "Outcome",
    "Progress",
    "Report",
    "Run",
    "Study",
    "gather",
    "load_study",
    "run_study",
    "write_report",
]
