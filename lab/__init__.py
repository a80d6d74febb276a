"""Work that needs no bus."""
