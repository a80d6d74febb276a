"""Mapping and goal seeking at full speed: navigators and the simulator in lock step."""
