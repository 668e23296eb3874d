"""How each study splits and prepares its rows."""
