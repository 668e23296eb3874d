"""Privileged time series"""

STUDIES = {
    "lupts-theorem": "Karlsson's linear system, with and without its Markov assumption",
    "lupts-cities": "Karlsson's forecasts of air quality in five cities",
    "lupts-traffic": "Jung's linear forecasts of traffic",
    "lupts-features": "Jung's forecasts of traffic from random features",
}
