- id: tokcat-check
  name: tokcat check
  description: Check every model's tokenizer files against each other.
  language: python
  entry: tokcat check
  # A model's files are judged together, so the hook takes folders and not the changed files.
  args: [./]
  pass_filenames: false
  # A commit that only deletes a file can break a model too.
  always_run: true

- id: tokcat-fix
  name: tokcat check --fix
  description: Mend what can safely be mended in every model's tokenizer files, and check the rest.
  language: python
  entry: tokcat check --fix --hook
  args: [./]
  pass_filenames: false
  always_run: true
