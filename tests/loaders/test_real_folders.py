from tests.checks.scorers import run_scorer


def test_every_real_folder_gets_the_right_answers(shared, tmp_path):
    run = run_scorer(shared / "tools" / "score_answers.py", tmp_path, "--need", "100")
    assert run.returncode == 0, run.stdout + run.stderr
