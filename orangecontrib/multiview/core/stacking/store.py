"""Keeps results, so that equal work is done once. A key is a hash of all that the result depends on."""

import hashlib
import io
import os
import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple, Protocol

import joblib
import sklearn

MOST_BYTES = 2**29
_UNPICKLABLE = (pickle.PicklingError, TypeError, AttributeError, RecursionError)


class _Packed(NamedTuple):
    """A pickle. Being a copy, it is safe from whatever happens to the original."""

    content: bytes
    local_code: list[Any]  # classes and functions that their names would not identify


class _Pickler(pickle.Pickler):
    def __init__(self, stream: Any) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self.local_code: list[Any] = []

    def persistent_id(self, value: Any) -> int | None:
        # A lambda has no name, and a notebook may give a class's name to another.
        if isinstance(value, type | FunctionType) and (
            value.__module__ == "__main__" or "<" in value.__qualname__
        ):
            self.local_code.append(value)
            return id(value)
        return None


class _Unpickler(pickle.Unpickler):
    def __init__(self, packed: _Packed) -> None:
        super().__init__(io.BytesIO(packed.content))
        self.local_code = {id(value): value for value in packed.local_code}

    def persistent_load(self, key: int) -> Any:
        return self.local_code[key]


class Key(NamedTuple):
    """A hash of the inputs. It holds on to their local code, so that Python cannot reuse that code's id."""

    digest: str
    local_code: tuple[Any, ...]


class _Digest:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.write = self.hash.update


def key_of(*inputs: Any) -> Key | None:
    """The key for work on these inputs; None if their content cannot be read."""
    digest = _Digest()
    pickler = _Pickler(digest)
    try:
        pickler.dump((sklearn.__version__, inputs))
    except _UNPICKLABLE:
        return None
    return Key(digest.hash.hexdigest(), tuple(pickler.local_code))


class _Shelf(Protocol):
    def get(self, key: Key) -> _Packed | None: ...

    def put(self, key: Key, packed: _Packed) -> None: ...


class _InMemory:
    """Drops the least recently used entries beyond `MOST_BYTES`."""

    def __init__(self) -> None:
        self.entries: OrderedDict[Key, _Packed] = OrderedDict()
        self.n_bytes = 0
        self.lock = threading.Lock()

    def get(self, key: Key) -> _Packed | None:
        with self.lock:
            if key in self.entries:
                self.entries.move_to_end(key)
            return self.entries.get(key)

    def put(self, key: Key, packed: _Packed) -> None:
        with self.lock:
            if key not in self.entries and len(packed.content) <= MOST_BYTES:
                self.entries[key] = packed
                self.n_bytes += len(packed.content)
            while self.n_bytes > MOST_BYTES:
                self.n_bytes -= len(self.entries.popitem(last=False)[1].content)


def _stored(digest: str, content: bytes | None) -> bytes | None:
    return content


class _OnDisk:
    """A folder of its own inside a joblib cache, trimmed to `MOST_BYTES`."""

    def __init__(self, location: Any) -> None:
        self.memory = joblib.Memory(os.fspath(location) + "/multiview", verbose=0)
        self.stored = self.memory.cache(_stored, ignore=["content"])

    def get(self, key: Key) -> _Packed | None:
        found = self.stored.check_call_in_cache(key.digest, None) and self.stored(key.digest, None)
        return _Packed(found, []) if found else None

    def put(self, key: Key, packed: _Packed) -> None:
        if not key.local_code and not packed.local_code:  # these mean nothing to another process
            self.stored(key.digest, packed.content)
            self.memory.reduce_size(bytes_limit=MOST_BYTES)


_in_this_process = _InMemory()


class Store:
    """The store that a `memory` parameter names: True for this process's, or a folder."""

    def __init__(self, memory: Any) -> None:
        location = memory.location if isinstance(memory, joblib.Memory) else memory
        if location is not True and not isinstance(location, str | os.PathLike):
            raise ValueError(
                f"memory must be None, True, a folder or a joblib.Memory with one, not {memory!r}."
            )
        self.shelf: _Shelf = _in_this_process if location is True else _OnDisk(location)

    def get(self, key: Key | None) -> Callable[[], Any] | None:
        """A function that makes a copy of what was put under the key; None if nothing was."""
        packed = None if key is None else self.shelf.get(key)
        return None if packed is None else lambda: _Unpickler(packed).load()

    def put(self, key: Key | None, value: Any) -> None:
        """Keep a copy, if one can be made."""
        if key is None:
            return
        stream = io.BytesIO()
        pickler = _Pickler(stream)
        try:
            pickler.dump(value)
        except _UNPICKLABLE:
            return
        self.shelf.put(key, _Packed(stream.getvalue(), pickler.local_code))
