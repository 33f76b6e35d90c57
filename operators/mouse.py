"""From the mouse to a ray in the world's metres."""

from typing import TYPE_CHECKING

from bpy.types import Context, Event, Region
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d

if TYPE_CHECKING:
    from ..addon.handles.picking import Ray


def viewport_under(context: Context, event: Event) -> tuple[Region, tuple[float, float]] | None:
    """The 3D view that the mouse is over, and the mouse's pixel in it."""
    for area in context.screen.areas:
        for region in area.regions if area.type == "VIEW_3D" else ():
            pixel = event.mouse_x - region.x, event.mouse_y - region.y
            if region.type == "WINDOW" and 0 <= pixel[0] < region.width and 0 <= pixel[1] < region.height:
                return region, pixel
    return None


def ray_through(region: Region, pixel: tuple[float, float], metres_per_unit: float) -> "Ray":
    import numpy as np

    from ..addon.handles.picking import Ray

    origin, direction = (find(region, region.data, pixel) for find in (region_2d_to_origin_3d, region_2d_to_vector_3d))
    return Ray(np.array(origin) * metres_per_unit, np.array(direction))
