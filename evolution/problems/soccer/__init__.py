"""RoboCup's problems, and the text formats of teams."""
