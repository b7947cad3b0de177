"""Compares two modules by structure, so that id numbering makes no difference."""

from .listings import Listings, build_listings, rename_ids
from .unified_diff import format_unified_diff

__all__ = ["Listings", "build_listings", "format_unified_diff", "rename_ids"]
