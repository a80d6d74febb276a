"""RoboCup 2D soccer as rcssserver 19 plays it, and the player that all our teams share.

`match.Match` steps a match from commands, `player.Player` turns senses into commands, and
`game.Game` joins the two at full speed. `interface` defines what passes between them.
"""
