import socket
from pathlib import Path
from typing import Annotated

import typer

from evarium.broker.address import DEFAULT_PORT, EVERY_INTERFACE, BadAddress, parse_host
from evarium.broker.home import home_folder
from evarium.broker.invite_files import ensure_invite
from evarium.broker.keyring import Keyring
from evarium.broker.server import listening_file
from evarium.cli.output import JsonOption, fail, note, print_json, print_text


def command(
    names: Annotated[
        list[str] | None, typer.Argument(help="Each also admits NAME-*. None lists the invited.")
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDR[:PORT]", envvar="EVARIUM_HOST", help="Where guests reach you."),
    ] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="Disconnect and bar them.")] = False,
    save: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Keep the URL in FILE, for EVARIUM_BROKER_FILE; {name} stands for each name. "
            "An invite that is already there stays.",
        ),
    ] = None,
    operator: Annotated[
        bool, typer.Option("--operator", help="Give it your own rights, and allow built-in names.")
    ] = False,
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
    elif save:
        files = {name: save.replace("{name}", name) for name in names}
        if len(set(files.values())) < len(files):
            fail("--save needs {name} in its path when there are several names", status=2)
        address = _public_address(host)
        for name, file in files.items():
            ensure_invite(keyring, Path(file), name, *address, operator=operator)
        _report({"invites": {}, "files": files}, list(files.values()), json)
    else:
        invites = keyring.invite(names, *_public_address(host), operator=operator)
        _advise(invites[0].host)
        urls = {invite.name: invite.url for invite in invites}
        lines = [url if len(urls) == 1 else f"{name}\t{url}" for name, url in urls.items()]
        _report({"invites": urls}, lines, json)


def _listening_at() -> tuple[str, int] | None:
    file = listening_file(home_folder())
    address = file.read_text(errors="replace") if file.exists() else ""
    try:
        return parse_host(address) if address else None
    except BadAddress:
        fail(f"{file} is damaged; restart the broker, which writes it anew", status=2)


def _public_address(chosen: str | None) -> tuple[str, int]:
    host, port = _listening_at() or ("0.0.0.0", DEFAULT_PORT)
    if chosen:
        host, port = parse_host(chosen, port)
        if host in EVERY_INTERFACE:
            fail(f"guests cannot dial {host}; give this machine's address with --host", status=2)
    elif host in EVERY_INTERFACE:
        host = socket.gethostname()
    return host, port


def _advise(host: str) -> None:
    if not _listening_at():
        note(f"Guests can join once the broker runs with --listen, as in 0.0.0.0:{DEFAULT_PORT}.")
    if host == socket.gethostname():
        note(f"The URL names this machine as {host}. If guests know it otherwise, use --host.")


def _report(result: object, lines: list[str], json: bool) -> None:
    if json:
        print_json(result)
    elif lines:
        print_text("\n".join(lines))
