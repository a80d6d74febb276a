"""The router process, the connection to it, keys and invites."""
