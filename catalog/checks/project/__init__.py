"""What a repository says about `check`, and where in it a finding is."""
