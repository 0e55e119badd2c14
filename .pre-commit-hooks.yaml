- id: undrift
  name: undrift
  description: Stops a commit whose files hold open findings of the assistant's session
  entry: undrift check --staged
  language: python
  stages: [pre-commit]
  pass_filenames: false
  # A commit that only deletes files gives pre-commit none to pass.
  always_run: true
  minimum_pre_commit_version: "3.2.0"

- id: undrift-message
  name: undrift (commit message)
  description: Stops a commit with changes that its message does not account for
  entry: undrift check --staged --message-file
  language: python
  stages: [commit-msg]
  minimum_pre_commit_version: "3.2.0"
