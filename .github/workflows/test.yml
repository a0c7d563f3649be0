name: test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/setup-node@v4
        with:
          node-version: "20"
      # The runners come with Chrome. They are not root, so run.py would only name these.
      - name: Install a display for the headed tests
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y xvfb openbox xdotool xclip
      - run: python run.py ask demo "Hello"
      - run: python run.py test

  all:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/setup-node@v4
        with:
          node-version: "22" # The MCP conformance suite is skipped on an older one.
      - name: Install a display for the headed tests
        run: sudo apt-get update && sudo apt-get install -y xvfb openbox xdotool xclip
      - run: python run.py test --all

  installer:
    runs-on: windows-latest
    timeout-minutes: 20
    defaults:
      run:
        shell: cmd
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: Install.bat --yes <nul
      - run: '"%LOCALAPPDATA%\Programs\cdpchat\venv\Scripts\cdpchat.exe" --version'
      - run: Uninstall.bat --yes <nul
      - run: if exist "%LOCALAPPDATA%\Programs\cdpchat" exit 1
