"""Kernels that are forked from a process which has done their imports, and has run no cell.

Each notebook still gets a process of its own. `make book` and test_lab.py start ordinary kernels.
"""

import gc
import multiprocessing
import os

import matplotlib as mpl
from jupyter_client.provisioning import LocalProvisioner

from lib.symbolic.worksheet import magic, read_work

# Not lib.book, which hooks into the running IPython when it is imported.
PRELOADED = [
    __name__,
    "formulaic",
    "ipykernel.debugger",
    "ipykernel.kernelapp",
    "lib.estimators.logit",
    "lib.estimators.ols",
    "lib.verify",
    "matplotlib.backends.backend_agg",
    "matplotlib.pyplot",
    "scipy.stats",
]
read_work("use regression")  # builds the parser


def serve(arguments, environment, folder):
    from ipykernel.kernelapp import IPKernelApp

    gc.freeze()  # or a collection would copy every page that the kernels share
    os.chdir(folder or ".")
    os.environ.clear()
    os.environ.update(environment)
    kernel = IPKernelApp.instance()
    kernel.initialize([*arguments, "--HistoryManager.enabled=False"])
    # In an ordinary kernel, importing Matplotlib and lib.symbolic does these two.
    mpl.rcParams["backend"] = os.environ["MPLBACKEND"]
    magic.register()
    kernel.start()


class Provisioner(LocalProvisioner):
    async def launch_kernel(self, cmd, env, cwd=None, **_):
        server = multiprocessing.get_context("forkserver")
        server.set_forkserver_preload(PRELOADED)
        arguments = cmd[cmd.index("ipykernel_launcher") + 1 :]
        self.process = server.Process(target=serve, args=(arguments, env, cwd), daemon=True)
        self.process.start()
        return self.connection_info

    async def poll(self):
        return self.process.exitcode if self.process else 0

    async def wait(self):
        if self.process:
            self.process.join()
        code, self.process = await self.poll(), None
        return code

    async def send_signal(self, signum):
        if await self.poll() is None:
            os.kill(self.process.pid, signum)
