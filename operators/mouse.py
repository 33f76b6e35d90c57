"""From the mouse to a ray in the world's metres."""

from typing import TYPE_CHECKING

from bpy.types import Region
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d

if TYPE_CHECKING:
    from ..addon.handles.picking import Ray


def ray_through(region: Region, pixel: tuple[float, float], metres_per_unit: float) -> "Ray":
    import numpy as np

    from ..addon.handles.picking import Ray

    origin, direction = (find(region, region.data, pixel) for find in (region_2d_to_origin_3d, region_2d_to_vector_3d))
    return Ray(np.array(origin) * metres_per_unit, np.array(direction))
