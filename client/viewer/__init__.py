"""`evarium view`: a person's window on the world. See docs/viewer.md.

The main thread draws and reads the keys; `link` runs the agent in a second thread, so that a slow
frame delays no message. What both threads see is replaced whole and never changed in place. Only
`app`, `window`, `events`, `drawing` and `panels` need a display.
"""
