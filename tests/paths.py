from pathlib import Path

CLONE = Path(__file__).parents[1]
STORED = CLONE / "tests" / "stored" / "format-1"
