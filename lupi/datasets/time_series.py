"""Hourly series cut into windows: x is a window's first hour, y its last, and z the hours between.

The columns and the windows are those of the code of Karlsson et al. (2022) for the five cities,
and of Jung and Johansson (2022) for the traffic.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.datasets.dataset import REGRESSION, Dataset
from lupi.datasets.files import on_github, read_table
from lupi.datasets.source import CatalogueEntry

# So many hours are left out between two windows, which are then less alike.
GAP = 7

_KARLSSON = "RickardKarl/LearningUsingPrivilegedTimeSeries/e50be0c87358c49209faef9cfc69a1f74c1577c5"
CITY_FILES = {
    city: on_github(f"{city}.csv", sha256, f"{_KARLSSON}/data/fivecities", "fivecities")
    for city, sha256 in {
        "beijing": "12bc0dc800e02a2c11b79c29a246c3a55d8b9516145cd870b3c33b48521f2523",
        "chengdu": "bcba1c9e513a2f0fa89101822a5a565a7640a4a221ec62c089173237f5d72a9e",
        "guangzhou": "72ab8389d9967ec32a6d2206cac9275552f81d849200714081359cb3442dfc72",
        "shanghai": "49258afcca08ca1a5c76379c31a439cc0179f53371842f14fd6ee6127ebffc14",
        "shenyang": "3d5a694492b22e4c2405230c1e5dff8d55726a468396b02990302f8312e42046",
    }.items()
}
CITY_COLUMNS = {
    "PM_US Post": "pm25",
    "DEWP": "dew_point",
    "HUMI": "humidity",
    "PRES": "pressure",
    "TEMP": "temperature",
    "Iws": "cumulated_wind",
    "cbwd": "wind_direction",
    "season": "season",
}
# Four hours in Guangzhou have this for a dew point and a humidity.
NO_READING = "-9999"
CITY_HORIZON = 11

TRAFFIC_FILE = on_github(
    "Metro_Interstate_Traffic_Volume.csv",
    "749c90d720360a4215bb15345526073c079ba4cc95e3fa558796d083f85fce9e",
    "Healthy-AI/glupts/70ac4324d808e76b58fa362378a240be5b0460e6/data/minneapolis_traffic",
    "traffic",
)
TRAFFIC_COLUMNS = {
    "traffic_volume": "volume",
    "temp": "temperature",
    "rain_1h": "rainfall",
    "clouds_all": "cloud_cover",
}
SKIES = {
    "cloudy": ("Clouds",),
    "foggy": ("Fog", "Haze", "Mist", "Smoke"),
    "rainy": ("Drizzle", "Rain", "Squall", "Thunderstorm"),
    "snowy": ("Snow",),
}
OUTLIER_DEVIATIONS = 6
TRAFFIC_STEP, TRAFFIC_HORIZON = 4, 12


def city_hours(city: str) -> pd.DataFrame:
    """Return every hour of 2010 to 2015, indexed by its time."""
    table = read_table(CITY_FILES[city], na_values=[NO_READING])
    time = pd.to_datetime(table[["year", "month", "day", "hour"]])
    return table[list(CITY_COLUMNS)].rename(columns=CITY_COLUMNS).set_index(time)


def city_windows(hours: pd.DataFrame, horizon: int) -> Array:
    """Return a row of positions for each window: `horizon` + 1 hours in a row that have PM2.5."""
    is_missing, starts, start = hours["pm25"].isna().tolist(), [], 0
    while start + horizon < len(hours):
        window = is_missing[start : start + horizon + 1]
        if True in window:  # the gap then begins with the missing hour
            start += window.index(True) + GAP
        else:
            starts.append(start)
            start += horizon + 1 + GAP
    return np.asarray(np.array(starts, dtype=int)[:, None] + np.arange(horizon + 1))


def traffic_hours() -> pd.DataFrame:
    """Return one row for each hour that the file has, indexed by its local time."""
    # An ordinary day's holiday is the word "None".
    table = read_table(TRAFFIC_FILE, keep_default_na=False, parse_dates=["date_time"])
    # In this order, since each deviation is taken over the rows that are left. No snow is left.
    for column in ("temp", "rain_1h", "snow_1h", "clouds_all", "traffic_volume"):
        values = table[column]
        table = table[(values - values.mean()).abs() < OUTLIER_DEVIATIONS * values.std(ddof=0)]
    time = table["date_time"]
    hours = table.groupby(time)[list(TRAFFIC_COLUMNS)].first().rename(columns=TRAFFIC_COLUMNS)
    # An hour has a row for each kind of weather in it.
    for sky, kinds in SKIES.items():
        hours[sky] = table["weather_main"].isin(kinds).groupby(time).any().astype(int)
    # Only a holiday's first hour is marked.
    holidays, index = time[table["holiday"] != "None"].dt.normalize(), pd.DatetimeIndex(hours.index)
    is_holiday = index.normalize().isin(holidays)
    return hours.assign(holiday=is_holiday.astype(int), weekday=index.day_of_week, hour=index.hour)


def traffic_windows(hours: pd.DataFrame, horizon: int) -> Array:
    """Return a row of positions for each window: every fourth hour, up to `horizon` hours on."""
    clock = ((hours.index - hours.index[0]) // pd.Timedelta(hours=1)).to_numpy()
    wanted = clock[:, None] + np.arange(0, horizon + 1, TRAFFIC_STEP)
    windows, earliest = [], 0
    for window in wanted[np.isin(wanted, clock).all(axis=1)].tolist():
        if window[0] >= earliest:
            windows.append(window)
            earliest = window[-1] + 1 + GAP
    return np.asarray(np.searchsorted(clock, windows))


def fivecities() -> Dataset:
    """Return the windows of all five cities, in the order of their first hours."""
    tables = [city_hours(city).assign(city=city) for city in CITY_FILES]
    firsts = np.cumsum([0, *map(len, tables[:-1])])
    windows = [
        first + city_windows(t, CITY_HORIZON) for first, t in zip(firsts, tables, strict=True)
    ]
    return _dataset(pd.concat(tables), np.vstack(windows), 1, "pm25", ["season", "city"])


def traffic() -> Dataset:
    hours = traffic_hours()
    windows = traffic_windows(hours, TRAFFIC_HORIZON)
    return _dataset(hours, windows, TRAFFIC_STEP, "volume", ["holiday", "weekday", "hour"])


def _dataset(
    hours: pd.DataFrame, windows: Array, step: int, target: str, known_ahead: Sequence[str]
) -> Dataset:
    """A later hour's columns are named like pm25_3h. What is `known_ahead` is not privileged."""
    windows = windows[np.argsort(hours.index[windows[:, 0]], kind="stable")]
    first, *later = (hours.iloc[positions].reset_index(drop=True) for positions in windows.T)
    *between, last = (
        table.drop(columns=list(known_ahead)).add_suffix(f"_{step * count}h")
        for count, table in enumerate(later, 1)
    )
    time = pd.Series(hours.index[windows[:, 0]], name="time")
    y = last[f"{target}_{step * len(later)}h"]
    return Dataset(first, pd.concat(between, axis=1), y, time=time, task=REGRESSION)


_STILL_TO_COME = "When the forecast is made, those hours are still to come."
SOURCES = {
    "fivecities": CatalogueEntry(
        "PM2.5 in five cities",
        "Air pollution in five Chinese cities, from 2010 to 2015. x is one hour's PM2.5, weather, "
        f"season and city, and y is PM2.5 {CITY_HORIZON} hours later. z is PM2.5 and the weather "
        "in each hour between. The time is that of x, and one city's windows do not overlap.",
        "X. Liang and others (2016), through the UCI repository and Karlsson et al. CC BY 4.0.",
        fivecities,
        tuple(CITY_FILES.values()),
        why_missing=_STILL_TO_COME,
        dropped="The other readings of y's own hour are left out. So are precipitation and all "
        "stations but the US post, as in Karlsson et al.'s code.",
    ),
    "traffic": CatalogueEntry(
        "Interstate traffic",
        "Westbound traffic between St Paul and Minneapolis, from 2012 to 2018. x is one hour's "
        f"volume, weather and calendar, and y is the volume {TRAFFIC_HORIZON} hours later. z is "
        "the volume and the weather after 4 and 8 hours. The time is that of x, and the windows "
        "do not overlap.",
        "J. Hogue (2019), from the Minnesota Department of Transportation and OpenWeatherMap, "
        "through the UCI repository and Jung and Johansson. CC BY 4.0.",
        traffic,
        (TRAFFIC_FILE,),
        why_missing=_STILL_TO_COME,
        dropped="The weather of y's own hour is left out. So are rows with a reading six standard "
        "deviations from its mean, as in Jung and Johansson's code.",
    ),
}
