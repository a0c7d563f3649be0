name: Bug
description: A turn failed, or its answer was wrong or incomplete.
labels: [bug]
body:
  - type: markdown
    attributes:
      value: >
        Leave out your prompts, answers and tokens; the trace and the report hold none.
        For a security flaw, use private vulnerability reporting instead.
  - type: textarea
    id: what
    attributes:
      label: What happened
      description: The command or call, what you expected, and the error or warning that you got.
    validations:
      required: true
  - type: input
    id: where
    attributes:
      label: Site and browser
      placeholder: claude, Chrome 156, in cdpchat's own profile
  - type: textarea
    id: trace
    attributes:
      label: The trace
      description: >
        Run the command again with `--verbose`, and paste the lines that start with `trace:`.
        In a program, set the logger `cdpchat` to DEBUG.
      render: text
    validations:
      required: true
  - type: textarea
    id: report
    attributes:
      label: The doctor's report
      description: >
        If a site is involved, run `cdpchat doctor SITE --probe --report report.json`, which sends
        it one test message. Look the file over, and attach it here.
