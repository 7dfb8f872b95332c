"""The index, which can be made again, and users' corrections, which cannot."""

from longear.store.database import SCHEMA_VERSION
from longear.store.folder import home, private_folder
from longear.store.index import Entry, Index

__all__ = ["SCHEMA_VERSION", "Entry", "Index", "home", "private_folder"]
