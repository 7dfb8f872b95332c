"""Sets of short recordings with planted sounds, labelled from the planting itself."""

from longear.data.planted.dataset import Planted, plant
from longear.data.planted.scenes import Recipe

__all__ = ["Planted", "Recipe", "plant"]
