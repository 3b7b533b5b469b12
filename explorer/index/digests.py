"""The hashes that tie what is derived to the bytes that it came from."""

import zlib

import orjson
from xxhash import xxh3_64_intdigest

from explorer.index.dialect import Dialect
from explorer.index.part import INDEX_VERSION

digest_of = xxh3_64_intdigest
NO_ID = digest_of(b"")


def line_digest(line: bytes) -> int:
    """The same for a last line before and after its newline arrives."""
    return digest_of(line if line.endswith(b"\n") else line + b"\n")


def first_digest(dialect: Dialect) -> int:
    """Where a file's running digest starts: the same bytes read another way are another history."""
    return zlib.crc32(orjson.dumps([INDEX_VERSION, *dialect]))


def extended(digest: int, line_digests: bytes) -> int:
    """A running digest after more lines. A CRC, since it gives one result however they are divided."""
    return zlib.crc32(line_digests, digest)
