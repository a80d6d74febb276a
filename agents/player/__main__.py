"""How the stadium starts squads of its own. They end when this process's input closes."""

import os
import sys

from evarium.agents.player.squad import run_squads
from evarium.broker.logs import configure_logging

configure_logging()
run_squads(sys.argv[1:], "champion", 11, until_closed=sys.stdin.fileno())
os._exit(0)  # unloading the compiler would only keep the stadium waiting
