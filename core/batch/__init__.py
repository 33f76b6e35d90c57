"""Many scenes or clips in worker processes. The process that hands them out loads no heavy library."""
