"""Which pool each invoice row belongs to."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import numpy as np
import pandas as pd

from telemetry.billing.calc.charges import unpack

NO_POOL = 0
POOL_TAGS = ("pool", "user:pool", "user_pool")  # AWS puts a prefix on its customers' tags
LARGEST_UNMATCHED = 10
SEARCHED = {
    "resource": ("resource", "resource_name"),
    "sku": ("sku",),
    "description": ("description",),
    "service": ("service",),
    "sub_account": ("sub_account",),
}
PARTLY_MATCHED = ("description",)


@dataclass(frozen=True)
class MatchRule:
    pool: int
    field: str  # "tag", or a key of SEARCHED
    tag: str
    value: str
    hours: str  # what the row's hours count: "machine", "device" or "none"


@dataclass(frozen=True)
class PoolKey:
    id: int
    devices: int  # in one of its machines


@dataclass(frozen=True)
class MatchedSum:
    pool: int  # NO_POOL if none matched
    currency: str
    billed: Decimal
    effective: Decimal  # with the unused commitment
    unused: Decimal
    device_hours: Decimal


@dataclass(frozen=True)
class Matched:
    sums: list[MatchedSum]
    unmatched: list[tuple[str, str, Decimal]]  # the largest: what it is, its currency and its effective cost


def match(parts: Sequence[bytes], rules: Sequence[MatchRule], pools: Mapping[str, PoolKey]) -> Matched:
    """The first rule that fits a row takes it. `pools` are by the name that a table's column or a `pool` tag gives.

    A commitment's own rows go to the pool that used it, if only one did.
    """
    sums, leftovers = [], []
    for part in parts:
        rows = _assigned(unpack(part), rules, pools)
        amounts = ["billed", "effective", "unused", "device_hours"]
        sums.append(rows.groupby(["pool_id", "currency", "commitment"])[amounts].sum().reset_index())
        left = rows[(rows["pool_id"] == NO_POOL) & (rows["commitment"] == "")]
        leftovers.append(left.groupby([_described(left), "currency"])["effective"].sum())
    found = pd.concat(sums, ignore_index=True)
    users = found[(found["pool_id"] != NO_POOL) & (found["commitment"] != "")].groupby("commitment")["pool_id"]
    only_user = found["commitment"].map(users.first()[users.nunique() == 1]).fillna(NO_POOL).astype(int)
    found["pool_id"] = found["pool_id"].where(found["pool_id"] != NO_POOL, only_user)
    by_pool = found.drop(columns="commitment").groupby(["pool_id", "currency"]).sum().reset_index()
    unmatched = [(*key, amount) for key, amount in pd.concat(leftovers).groupby(level=[0, 1]).sum().items() if amount]
    return Matched([MatchedSum(*row) for row in by_pool.itertuples(index=False)], largest(unmatched))


def largest(unmatched: Iterable[tuple[str, str, Decimal]]) -> list[tuple[str, str, Decimal]]:
    return sorted(unmatched, key=lambda row: -abs(row[2]))[:LARGEST_UNMATCHED]


def _assigned(rows: pd.DataFrame, rules: Sequence[MatchRule], pools: Mapping[str, PoolKey]) -> pd.DataFrame:
    named = rows["pool"].where(rows["pool"] != "", _tag(rows, POOL_TAGS)).str.casefold()
    by_name = {name.casefold(): pool.id for name, pool in pools.items()}
    pool_id = np.array(named.map(by_name).fillna(NO_POOL), dtype=int)
    counts = np.full(len(rows), "machine", dtype=object)
    for rule in reversed(rules):
        fits = _fits(rows, rule)
        pool_id[fits], counts[fits] = rule.pool, rule.hours
    devices = {pool.id: pool.devices for pool in pools.values()}
    device_hours = [
        hours * {"machine": int(stated or devices.get(pool, 0)), "device": 1, "none": 0}[count]
        for hours, stated, pool, count in zip(rows["hours"], rows["devices"], pool_id.tolist(), counts, strict=True)
    ]
    unused = rows["effective"].where(rows["commitment_status"] == "unused", Decimal())
    return rows.assign(pool_id=pool_id, device_hours=device_hours, unused=unused)


def _fits(rows: pd.DataFrame, rule: MatchRule) -> np.ndarray:
    wanted = rule.value.casefold()
    columns = [_tag(rows, [rule.tag])] if rule.field == "tag" else [rows[name] for name in SEARCHED[rule.field]]
    texts = [column.str.casefold() for column in columns]
    if rule.field in PARTLY_MATCHED:
        return np.any([text.str.contains(wanted, regex=False) for text in texts], axis=0)
    if wanted.endswith("*"):
        return np.any([text.str.startswith(wanted[:-1]) & (text != "") for text in texts], axis=0)
    return np.any([text == wanted for text in texts], axis=0)


def _tag(rows: pd.DataFrame, keys: Sequence[str]) -> pd.Series:
    def value(text: str) -> str:
        tags = _tags(text)
        return next((tags[key.casefold()] for key in keys if key.casefold() in tags), "")

    return rows["tags"].map({text: value(text) for text in rows["tags"].unique()}).astype("str")


@lru_cache(maxsize=4096)
def _tags(text: str) -> dict[str, str]:
    try:
        tags = json.loads(text if text.startswith("{") else f"{{{text}}}")  # some Azure exports leave out the braces
    except (ValueError, RecursionError):
        return {}
    return {key.strip().casefold(): str(value).strip() for key, value in tags.items() if value is not None}


def _described(rows: pd.DataFrame) -> pd.Series:
    text = rows["pool"]
    for name in ("description", "service", "sku", "resource"):
        text = text.where(text != "", rows[name])
    return text.str.replace("\0", "").str[:200]
