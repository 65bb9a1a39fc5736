"""What the last release offered, granted and stored. record.py writes the YAML files, which nobody should edit."""

from pathlib import Path

FOLDER = Path(__file__).parent
