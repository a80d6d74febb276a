"""Ms. Pac-Man vs Ghosts. `game.Game` steps one game, and `game.Arena` plays many.

Nothing is imported here, so that names, mazes and bots can be read without loading numba.
"""
