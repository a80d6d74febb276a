"""Two hosts on one machine: network namespaces joined by a virtual cable. It takes root."""

import contextlib
import os
import secrets
import shutil
import subprocess
import sys

import pytest

HAS_NAMESPACES = sys.platform == "linux" and os.geteuid() == 0 and bool(shutil.which("ip"))


class Host:
    def __init__(self, address):
        self.name = f"evarium{secrets.token_hex(3)}"  # of its namespace and of its interface
        self.address = address
        self.processes = []

    def ip(self, command):
        subprocess.run(["ip", "-n", self.name, *command.split()], check=True)

    def python(self, *arguments, **options):
        command = ["ip", "netns", "exec", self.name, sys.executable, *map(str, arguments)]
        self.processes.append(subprocess.Popen(command, **options))
        return self.processes[-1]

    def evarium(self, *arguments, **options):
        return self.python("-m", "evarium.cli", *arguments, **options)

    def plug(self, is_plugged):
        self.ip(f"link set {self.name} {'up' if is_plugged else 'down'}")

    def remove(self):
        for process in self.processes:
            process.kill()
            process.wait()
        subprocess.run(["ip", "netns", "delete", self.name], check=True)


@contextlib.contextmanager
def two_hosts():
    if not HAS_NAMESPACES:
        pytest.skip("network namespaces need root and iproute2")
    near, far = Host("192.0.2.1"), Host("192.0.2.2")
    with contextlib.ExitStack() as stack:
        for host in (near, far):
            subprocess.run(["ip", "netns", "add", host.name], check=True)
            stack.callback(host.remove)
        near.ip(f"link add {near.name} type veth peer name {far.name} netns {far.name}")
        for host in (near, far):
            host.ip(f"address add {host.address}/24 dev {host.name}")
            host.ip("link set lo up")
            host.plug(True)
        yield near, far
