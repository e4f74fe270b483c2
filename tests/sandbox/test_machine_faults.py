"""A fault of the machine is never the student's."""

import errno
import os
import struct
import subprocess
import tempfile

import pytest

from grader.sandbox import protections
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import SandboxError
from tests.sandbox.submissions import notebook

pytestmark = pytest.mark.usefixtures("confined")

SAVES = "import numpy as np\nnp.save('a.npy', np.zeros(500_000))\nx = len(np.load('a.npy'))"
CATCHES = "try:\n    open('a', 'wb').write(bytes(4_000_000))\n    x = 500_000\nexcept OSError:\n    x = 0"


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path], capture_output=True
    ).returncode:
        pytest.skip("only root can mount a small disk")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize("source", [SAVES, CATCHES])
def test_a_disk_that_a_classmate_has_filled(small_disk, source):
    with Sandbox() as sandbox:
        with (
            sandbox.open(notebook("open('big', 'wb').write(bytes(6 * 2**20))")),
            pytest.raises(SandboxError, match="TMPDIR"),
        ):
            sandbox.run(notebook(source))
        assert sandbox.run(notebook(source)).values == {"x": 500_000}


def test_a_kernel_that_reports_more_of_landlock_than_it_accepts(monkeypatch):
    from grader.sandbox.kernel import landlock

    def as_on_rhel(number, attributes=None, size=0, flags=0):
        if flags:
            return 6
        if struct.unpack("=QQQ", attributes)[2]:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        return os.open(os.devnull, os.O_RDONLY)

    monkeypatch.setattr(landlock, "syscall", as_on_rhel)
    assert protections.kernel.__wrapped__()[0] == 5


def test_a_folder_that_landlock_does_not_cover_is_named(tmp_path):
    """Packages that the rules leave out are as unreadable as those on a Windows drive under WSL."""
    with Sandbox(hidden=[tmp_path]) as sandbox:
        sandbox._import_path.append(str(tmp_path.resolve()))
        with pytest.raises(SandboxError, match=rf"cannot cover {tmp_path.resolve()}.*WSL"):
            sandbox.run(notebook("x = 1"))
