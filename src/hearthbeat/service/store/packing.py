"""Objects as bytes, for the private caches. They are pickles, so no others' bytes are unpacked."""

import io
import pickle
from collections.abc import Sequence
from typing import Any

import zstandard


class _Packer(pickle.Pickler):
    places: dict[int, int]

    def persistent_id(self, thing: object) -> int | None:
        return self.places.get(id(thing))


class _Unpacker(pickle.Unpickler):
    shared: Sequence[object]

    def persistent_load(self, place: int) -> object:
        return self.shared[place]


def packed(thing: object, shared: Sequence[object] = ()) -> bytes:
    """The `shared` objects are left out, and must be given again to unpack it."""
    packer = _Packer(stream := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    packer.places = {id(own): place for place, own in enumerate(shared)}
    packer.dump(thing)
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(stream.getbuffer())


def unpacked(content: bytes, shared: Sequence[object] = ()) -> Any:
    unpacker = _Unpacker(io.BytesIO(zstandard.decompress(content)))
    unpacker.shared = shared
    return unpacker.load()
