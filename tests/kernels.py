"""A pytest plugin: nbval's kernels inherit this environment, and must run as the book's own do."""

import os
import sys
from importlib.metadata import EntryPoint

from jupyter_client.provisioning import KernelProvisionerFactory

from lib.book.notebooks import KERNEL_ENVIRONMENT

os.environ.update(KERNEL_ENVIRONMENT)

if sys.platform == "linux":  # Windows cannot fork, and on macOS it is unsafe
    factory = KernelProvisionerFactory.instance()
    factory.default_provisioner_name = "forked"
    factory.provisioners["forked"] = EntryPoint(
        "forked", "tests.forked_kernel:Provisioner", factory.GROUP_NAME
    )
