"""Kernels that are forked from a process which has done their imports, and has run no cell.

Each notebook still gets a process of its own. `make book` and test_lab.py start ordinary kernels.
"""

import gc
import multiprocessing
import os

from jupyter_client.provisioning import LocalProvisioner

# Not lib.symbolic or lib.book, which hook into the running IPython when they are imported.
LIBRARIES = [
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "matplotlib.pyplot",
    "pandas",
    "scipy.stats",
    "sympy",
]


def serve(arguments, environment, folder):
    import matplotlib as mpl
    from ipykernel.kernelapp import launch_new_instance

    gc.freeze()  # or a collection would copy every page that the kernels share
    os.chdir(folder or ".")
    os.environ.clear()
    os.environ.update(environment)
    mpl.rcParams["backend"] = "inline"  # ipykernel says so in a variable that was read at import
    launch_new_instance(arguments)


class Provisioner(LocalProvisioner):
    async def launch_kernel(self, cmd, env, cwd=None, **_):
        server = multiprocessing.get_context("forkserver")
        server.set_forkserver_preload(LIBRARIES)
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
