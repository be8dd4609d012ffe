"""What all settings that a file stores are made from."""

from msgspec import Struct


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    """A JSON object in which an unknown key is an error."""
