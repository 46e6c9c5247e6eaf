import shutil
import subprocess
import sys
import sysconfig


def test_every_real_folder_gets_the_right_answers(shared):
    tokcat = shutil.which("tokcat", path=sysconfig.get_path("scripts"))
    scorer = shared / "tools" / "score_answers.py"
    run = subprocess.run(
        [sys.executable, scorer, "--tokcat", tokcat, "--need", "100"],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
