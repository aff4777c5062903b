"""Wine lacks the ioctl by which Trio asks for a socket's base handle. There, each socket is its own.

Trio is changed only once it is imported, so that a command which does without it still starts fast.
"""

import sys
from importlib.machinery import PathFinder, SourceFileLoader


class Loader(SourceFileLoader):
    def exec_module(self, module):
        super().exec_module(module)
        module._get_underlying_socket = lambda sock, *, which=None: module._handle(
            sock if isinstance(sock, int) else sock.fileno()
        )


class Finder:
    @staticmethod
    def find_spec(name, path, target=None):
        if name != "trio._core._io_windows":
            return None
        spec = PathFinder.find_spec(name, path)
        spec.loader = Loader(name, spec.origin)
        return spec


sys.meta_path.insert(0, Finder)
