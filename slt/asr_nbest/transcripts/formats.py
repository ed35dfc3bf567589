"""The transcript formats, for the registry to include."""

from typing import Any

READERS: dict[str, Any] = {}
"""By name, in the order in which they are tried: modules with `matches` and `read`."""
