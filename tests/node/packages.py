"""The npm packages of this folder, installed into .cache on first use."""

from pathlib import Path

from tests.standins.bundle import npm_packages

HERE = Path(__file__).parent


def installed(package):
    return npm_packages(HERE) / "node_modules" / "@modelcontextprotocol" / package
