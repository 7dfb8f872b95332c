"""The name by which `library/indexing.py` still imports `Versions`."""

from longear.store.versions import Versions


class Inheritance(Versions):
    stranded = Versions.unapplied
