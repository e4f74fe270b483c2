import subprocess
import sys

from tests.courses import set_roster

# Only what openpyxl writes to the temporary folder is too large.
SCRIPT = """
import resource
from grader.cli.main import main
from grader.core import storage
storage.write = lambda *args: None
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
main(["gradebook"])
"""


def test_the_gradebook_says_so_without_a_traceback(course_dir):
    set_roster(course_dir, range(300))
    (course_dir / ".grader").mkdir()
    done = subprocess.run([sys.executable, "-Bc", SCRIPT], cwd=course_dir, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "error: File too large\n")
