"""The active socket's style, with a picture of each that it could have."""

from typing import TYPE_CHECKING

from bpy.types import Context, UILayout

from ..addon.session import get_session
from ..core.interactions.phase import MIRRORED
from .common import paragraph

if TYPE_CHECKING:
    from ..addon.live.gallery import Card
    from ..addon.live.live import Live
    from ..core.schemas import Slot

_MARGINS = 45
_NARROWEST_CARD = 105
_PICTURE_SCALE = 4.6


def draw_styles(context: Context, layout: UILayout, live: "Live", slot: "Slot") -> None:
    from ..core.actions.situation import asked_style

    phase = slot.interaction.key_phase
    asked = asked_style(live.staging.styled(slot), live.reading.settings)
    fitted = phase.style_named((live.shown and live.shown.style) or "")
    style = asked or fitted
    row = layout.row(align=True)
    is_mirrored = any(one and one.name.endswith(MIRRORED) for one in (asked, fitted))
    mirror = row.row(align=True)
    # The solver mirrors a style by itself where only that side suits.
    mirror.enabled = asked is not None and (asked.name.endswith(MIRRORED) or not (asked.is_symmetric or is_mirrored))
    mirror.operator("smart_sockets.mirror_style", icon="MOD_MIRROR", depress=is_mirrored)
    if not live.shows_a_step:
        row.operator("smart_sockets.shuffle", icon="FILE_REFRESH")
        row.operator("smart_sockets.shuffle", text="", icon="COMMUNITY").everyone = True
    header, body = layout.panel_prop(context.window_manager.smart_sockets, "shows_gallery")
    header.label(text=f"Style: {style.title}" if style else "Style", translate=False)
    if body is not None and slot.enabled:
        _draw_cards(context, body, live, chosen=style.name.removesuffix(MIRRORED) if style else "")


def _draw_cards(context: Context, layout: UILayout, live: "Live", chosen: str) -> None:
    gallery = live.gallery
    width = context.region.width / context.preferences.system.ui_scale - _MARGINS
    grid = layout.grid_flow(row_major=True, columns=max(int(width / _NARROWEST_CARD), 1), even_columns=True)
    for card in gallery.cards:
        if card.reason is None:
            column = grid.column(align=True)
            column.template_icon(get_session().icons.id_of(card.style), scale=_PICTURE_SCALE)
            button = column.operator("smart_sockets.set_style", text=card.title, depress=card.style == chosen)
            button.style = card.style
    if not gallery.is_complete:
        waits = not context.scene.smart_sockets.live and not live.results.is_fresh(live.job_id)
        progress = f"Trying style {len(gallery.cards) + 1} of {gallery.style_count}"
        layout.label(text="Click Solve to try the styles" if waits else progress, icon="TIME")
    for why, titles in _refusals(gallery.cards).items():
        paragraph(context, layout, f"{', '.join(titles)}: {why}", dim=True)


def _refusals(cards: list["Card"]) -> dict[str, list[str]]:
    titles: dict[str, list[str]] = {}
    for card in cards:
        if (reason := card.reason) is not None:
            why = reason.part if reason.code == "style" and reason.part else reason.sentence
            titles.setdefault(why[0].lower() + why[1:], []).append(card.title)
    return titles
