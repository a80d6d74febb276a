"""Ms. Pac-Man with no bus: scoring a bot, filming it, and a Gymnasium environment."""
