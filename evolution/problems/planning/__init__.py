"""Planning: a tree of actions is a plan, and its fitness is the number of goals that it misses."""
