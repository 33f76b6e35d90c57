"""What a batch's clips go through after the export: generating, checking and the hand-off.

Each stage leaves its result in the clip's own folder, and `clips.jsonl` is made from those. So a kill loses nothing.
"""
