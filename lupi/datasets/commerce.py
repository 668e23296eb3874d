"""Two tables of customers, whose z is known only when the call or the visit is over."""

import numpy as np

from lupi.datasets.dataset import Dataset
from lupi.datasets.files import read_table
from lupi.datasets.natural import UCI_LICENCE, on_uci, with_roles
from lupi.datasets.source import CatalogueEntry

BANK = on_uci(
    "bank-additional-full.csv",
    "74adfc578bf77a7ff4bb1ba4a9f8709d9e3c6907342959c2c8416847e0afb4d8",
    "222/bank+marketing.zip",
    "bank",
    "bank-additional.zip",
    "bank-additional/bank-additional-full.csv",
)
SHOPPERS = on_uci(
    "online_shoppers_intention.csv",
    "b3055ee355f59134d851d32641183cb4a8b45def7124d2f50442a042f358e0d9",
    "468/online+shoppers+purchasing+intention+dataset.zip",
    "shoppers",
)


def bank() -> Dataset:
    rows = read_table(BANK, sep=";")
    rows["pdays"] = rows["pdays"].mask(rows["pdays"] == 999)  # the code for "never called before"
    y = (rows["y"] == "yes").astype(int)
    return with_roles(rows, y, ["duration"], time=np.arange(len(rows)))


def shoppers() -> Dataset:
    rows = read_table(SHOPPERS)
    return with_roles(
        rows,
        rows["Revenue"].astype(int),
        list(rows.loc[:, "Administrative":"ExitRates"].columns),
        dropped=["PageValues"],
        codes=["OperatingSystems", "Browser", "Region", "TrafficType"],
    )


SOURCES = {
    "bank": CatalogueEntry(
        "Bank marketing",
        "y is 1 if a client who is phoned takes a deposit. x describes the client, the campaign "
        "and the economy. The rows are in date order, which is their time, and drift strongly.",
        f"S. Moro, P. Cortez and P. Rita (2014), {UCI_LICENCE}",
        bank,
        (BANK,),
        why_missing="z is the length of the call, which is known only after it.",
        dropped="Nothing is dropped.",
    ),
    "shoppers": CatalogueEntry(
        "Online shoppers",
        "y is 1 if a visit to a shop's site ends in a sale. x is known when the visit starts.",
        f"C. O. Sakar and others (2018), {UCI_LICENCE}",
        shoppers,
        (SHOPPERS,),
        why_missing="z sums up the pages that were seen, and is known only when it ends.",
        dropped="The pages' value is dropped, since it is computed from sales.",
    ),
}
