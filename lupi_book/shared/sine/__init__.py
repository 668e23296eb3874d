"""Networks on a corrupted sine wave, for the chapters on TRAM and on click bots."""
