import socket
from typing import Annotated

import typer

from evarium.broker.address import DEFAULT_PORT, parse_host
from evarium.broker.home import home_folder
from evarium.broker.keyring import Keyring
from evarium.broker.server import listening_file
from evarium.cli.output import JsonOption, fail, note, print_json, print_text

_EVERY_INTERFACE = ("0.0.0.0", "[::]")


def command(
    names: Annotated[
        list[str] | None, typer.Argument(help="Each also admits NAME-*. None lists the invited.")
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDR[:PORT]", envvar="EVARIUM_HOST", help="Where guests reach you."),
    ] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="Disconnect and bar them.")] = False,
    json: JsonOption = False,
) -> None:
    """Admit remote agents or people: print one secret URL for each name."""
    keyring = Keyring(home_folder())
    if not names:
        if revoke:
            fail("name whom to revoke; `evarium invite` lists the invited", status=2)
        invited = sorted(grant.invited for grant in keyring.grants().values())
        _report({"invited": invited}, invited, json)
    elif revoke:
        keyring.revoke(names)
        _report({"invites": {}, "revoked": names}, [f"revoked {name}" for name in names], json)
    else:
        invites = keyring.invite(names, *_public_address(host))
        urls = {invite.name: invite.url for invite in invites}
        lines = [url if len(urls) == 1 else f"{name}\t{url}" for name, url in urls.items()]
        _report({"invites": urls}, lines, json)


def _public_address(chosen: str | None) -> tuple[str, int]:
    file = listening_file(home_folder())
    listening = file.read_text() if file.exists() else ""
    if not listening:
        note(f"Guests can join once the broker runs with --listen, as in 0.0.0.0:{DEFAULT_PORT}.")
    host, port = parse_host(listening or "0.0.0.0")
    if chosen:
        return parse_host(chosen, port)
    if host in _EVERY_INTERFACE:
        host = socket.gethostname()
        note(f"The URL names this machine as {host}. If guests know it otherwise, use --host.")
    return host, port


def _report(result: object, lines: list[str], json: bool) -> None:
    if json:
        print_json(result)
    elif lines:
        print_text("\n".join(lines))
