"""The real RoboCup server, rcssserver 19, from a client's side.

`messages` reads what it sends and `commands` writes what it takes, both without I/O. `client` is
one player's connection and `monitor` a spectator's.
"""
