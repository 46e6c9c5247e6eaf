"""Works out which token has each role, such as pad or eos."""
