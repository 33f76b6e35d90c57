"""The room's palette, and the pairing of a solid with its material."""

from dataclasses import dataclass

from shapes import Solid


@dataclass(frozen=True)
class Material:
    name: str
    srgb: str
    roughness: float = 0.9
    metallic: float = 0.0
    glow: float = 0.0


Part = tuple[Material, Solid]

PLASTER = Material("Plaster", "ecdfcd")
CLAY_PAINT = Material("ClayPaint", "dcb99c")
TRIM = Material("Trim", "f7f2e9", roughness=0.5)
SKY = Material("Sky", "a9c8dc", roughness=0.3, glow=0.5)
FLOORBOARDS = tuple(
    Material(f"Floorboard{number}", srgb, roughness=0.55)
    for number, srgb in enumerate(("cda679", "c8a072", "d2ad82", "c49b6d"), start=1)
)
OAK = Material("Oak", "c08d56", roughness=0.5)
WALNUT = Material("Walnut", "7a4c2e", roughness=0.45)
BRASS = Material("Brass", "d0a455", roughness=0.35, metallic=1.0)
TEAL = Material("Teal", "366764")
DEEP_TEAL = Material("DeepTeal", "2d5856")
MUSTARD = Material("Mustard", "d99a32")
TERRACOTTA = Material("Terracotta", "b8583a")
LINEN = Material("Linen", "f0e7d7")
OATMEAL = Material("Oatmeal", "d6c4a8")
CHARCOAL = Material("Charcoal", "363538")
LEATHER = Material("Leather", "9c5a31", roughness=0.5)
CERAMIC = Material("Ceramic", "f4efe6", roughness=0.3)
LAMPSHADE = Material("Lampshade", "f5d9b4", glow=0.35)
CARDBOARD = Material("Cardboard", "b3824f")
TAPE = Material("Tape", "dfc392", roughness=0.35)
SOIL = Material("Soil", "35261c")
LEAF = Material("Leaf", "3f7040", roughness=0.45)
YOUNG_LEAF = Material("YoungLeaf", "63914b", roughness=0.45)
