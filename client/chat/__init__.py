"""Terminal chat: a person's place in the society."""
