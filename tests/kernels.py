"""A pytest plugin that sets up nbval: its kernels, and what it compares."""

import os
import sys
from importlib.metadata import EntryPoint

from jupyter_client.provisioning import KernelProvisionerFactory
from nbval.plugin import IPyNbFile

from lib.book.notebooks import KERNEL_ENVIRONMENT

os.environ.update(KERNEL_ENVIRONMENT)  # so that the kernels run as the book's own do

if sys.platform == "linux":  # Windows cannot fork, and on macOS it is unsafe
    factory = KernelProvisionerFactory.instance()
    factory.default_provisioner_name = "forked"
    factory.provisioners["forked"] = EntryPoint(
        "forked", "tests.forked_kernel:Provisioner", factory.GROUP_NAME
    )


def pytest_collectstart(collector):
    """Compare an output's metadata too, which hold its evidence and its derivation to try."""
    if isinstance(collector, IPyNbFile):
        collector.skip_compare = tuple(x for x in collector.skip_compare if x != "metadata")
