"""Other projects' tests and examples, run unedited on tilery."""
