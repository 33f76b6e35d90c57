"""The files that reports are made of. Building the page needs these names, and none of the drawing libraries."""

PAGE_FILE = "report.html"
TABLE_FILE = "clips.jsonl"
TRAINING_FOLDER = "protomotions"
REPORT_FILE = "report.json"
OVERVIEW_FILE = "overview.png"
THUMBNAILS_FOLDER = "thumbnails"


def thumbnail_name(index: int) -> str:
    """For a place among the report's primitives. Its number is the one in the overview."""
    return f"{THUMBNAILS_FOLDER}/{index + 1}.webp"
