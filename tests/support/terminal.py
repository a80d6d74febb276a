"""A command in a real pseudo-terminal, with an emulator to work out what is on its screen."""

import asyncio
import os
import termios

import pyte

from evarium.agents.testing import eventually

TAB, UP, CTRL_C, CTRL_D = "\t", "\x1b[A", "\x03", "\x04"
_ROWS = 60


class Terminal:
    def __init__(self, society, *arguments, columns=80):
        self._keyboard, tty = os.openpty()
        termios.tcsetwinsize(tty, (_ROWS, columns))
        self.screen = pyte.Screen(columns, _ROWS)
        self.screen.write_process_input = self.type
        self._stream = pyte.ByteStream(self.screen)
        environment = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}
        self.process = society.spawn(*arguments, stdin=tty, stdout=tty, stderr=tty, env=environment)
        self._tty = tty  # held open, so that the last words can be read after the exit
        asyncio.get_running_loop().add_reader(self._keyboard, self._read)

    def _read(self):
        self._stream.feed(os.read(self._keyboard, 65536))

    @property
    def rows(self):
        return [row.rstrip() for row in self.screen.display if row.strip()]

    def type(self, text):
        os.write(self._keyboard, text.encode())

    def enter(self, text=""):
        self.type(f"{text}\r")

    async def shows(self, text):
        try:
            await eventually(lambda: any(text in row for row in self.rows), timeout=60)
        except AssertionError:
            raise AssertionError("\n".join([f"{text!r} is not on:", *self.rows])) from None

    async def answers(self, line, text):
        self.enter(line)
        await self.shows(text)

    async def completes(self, start, line):
        """Tab makes `line` of `start`, and that is entered."""
        self.type(start + TAB)
        await self.shows(line)
        self.enter()

    async def exit_status(self):
        status = await asyncio.to_thread(self.process.wait, 60)
        assert termios.tcgetattr(self._tty)[3] & termios.ECHO, "the terminal was left raw"
        return status

    def close(self):
        asyncio.get_running_loop().remove_reader(self._keyboard)
        os.close(self._keyboard)
        os.close(self._tty)
