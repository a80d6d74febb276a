"""The envelope, and one module of message types per protocol. No I/O."""
