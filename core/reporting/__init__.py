"""Reports that people read: a picture of each scene, and a page for a batch."""
