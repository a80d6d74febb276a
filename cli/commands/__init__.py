"""One module per command: `evarium NAME` runs `command` of the module NAME."""
