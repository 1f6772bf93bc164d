"""SHA-256 digests that are the same on every machine."""

import hashlib
import json
from pathlib import Path


def digest_of(value: object) -> str:
    """The digest of JSON-like data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
