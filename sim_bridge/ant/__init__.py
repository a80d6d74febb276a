"""The artificial ant: a grid that wraps around, a trail of food, and three actions."""
