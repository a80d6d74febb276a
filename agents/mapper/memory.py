"""The file in which a mapper keeps its map of one world between runs."""

import hashlib
from pathlib import Path

import structlog

from evarium.navigation.area import MapError
from evarium.navigation.atlas import Atlas
from evarium.navigation.geojson import load_map, save_map

log = structlog.get_logger()


class Memory:
    def __init__(self, folder: Path | None, mapper: str, world_id: str, radius: float) -> None:
        # The id came over the bus, so only its digest may be part of a path.
        digest = hashlib.sha256(f"{world_id} {radius}".encode()).hexdigest()[:12]
        self._path = folder and folder / f"{mapper}-{digest}.geojson"
        self._radius = radius
        self._saved_revision = 0

    def recall(self) -> Atlas:
        if self._path is None or not self._path.is_file():
            return Atlas(self._radius)
        try:
            atlas = load_map(self._path)
        except MapError as error:
            kept = self._path.replace(self._path.with_suffix(".unreadable"))
            log.warning("starting a new map", cause=str(error), old_file=str(kept))
            return Atlas(self._radius)
        log.info("carrying on from a saved map", file=str(self._path), areas=len(atlas.areas))
        self._saved_revision = atlas.revision
        return atlas

    def keep(self, atlas: Atlas) -> None:
        if self._path is None or atlas.revision == self._saved_revision:
            return
        self._saved_revision = atlas.revision
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            save_map(atlas, self._path)
        except OSError as error:
            log.warning("the map could not be saved", file=str(self._path), cause=error.strerror)
