"""All protections together: prepared once in the template, entered by each fork before it gets its job."""

import os
import struct
import sys
from collections.abc import Sequence

from grader.sandbox.kernel import landlock, readable, seccomp
from grader.sandbox.kernel.libc import capset, prctl

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS, _SIGKILL = 1, 38, 9
_CAPABILITIES_V3 = struct.pack("Ii", 0x20080522, 0)
_CAP_DAC_READ_SEARCH = 1 << 2


class Confinement:
    def __init__(
        self, hidden: Sequence[str], libraries: Sequence[str], shared: Sequence[str], abi: int, filtered: bool
    ) -> None:
        """`shared` are folders of the sandbox's own that every submission may read."""
        self._abi = abi
        self._rules = readable.rules(sys.path, libraries, hidden) if abi else []
        self._rules += [(folder, landlock.READ) for folder in shared]
        self._rulesets: dict[str, int] = {}
        self._filter = seccomp.program(os.uname().machine) if filtered else None
        # Root without capabilities could not import from a Python in another user's private folder.
        kept = _CAP_DAC_READ_SEARCH if os.geteuid() == 0 and any(map(_barred_to_root, sys.path)) else 0
        self._capabilities = struct.pack("6I", kept, kept, 0, 0, 0, 0)
        self._template = os.getpid()
        prctl(_PR_SET_NO_NEW_PRIVS, 1)

    def prepare(self, scratch: str) -> None:
        """Scratch folders are emptied and used again, so that this is done once for each."""
        if self._abi and scratch not in self._rulesets:
            self._rulesets[scratch] = landlock.ruleset([*self._rules, (scratch, landlock.WORK)], self._abi)

    def enter(self, scratch: str) -> None:
        capset(_CAPABILITIES_V3, self._capabilities)
        prctl(_PR_SET_PDEATHSIG, _SIGKILL)
        if os.getppid() != self._template:
            os._exit(1)
        if self._abi:
            landlock.restrict(self._rulesets[scratch])
        if self._filter:
            seccomp.install(self._filter)


def _barred_to_root(path: str) -> bool:
    path = os.path.realpath(path)
    while path != "/":
        if os.path.exists(path) and (status := os.stat(path)).st_uid != 0 and status.st_mode & 0o5 != 0o5:
            return True
        path = os.path.dirname(path)
    return False
