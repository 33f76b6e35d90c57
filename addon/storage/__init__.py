"""What a .blend file keeps: sockets on objects, and settings on scenes."""
