"""`worker`: what a batch starts for itself."""

from argparse import Namespace

from ..batch.worker import serve
from .host import Host


def run(options: Namespace, host: Host) -> None:
    serve(host.readers, host.kernel_cache, host.studio)
