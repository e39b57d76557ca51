"""Reports whose names and numbers strain their charts."""

import numpy as np

from tests.report.cases import huge_numbers, many_classes
from tests.support import binary, scored

LONG = [
    "Customer will cancel the subscription within the next 90 days",
    "Customer keeps the subscription or moves to a wider warranty",
    "gradient_boosted_trees_with_monotone_constraints_2026_autumn",
]
CJK = [
    "今後九十日以内に契約を解約する見込みが高い法人のお客様",
    "未来九十天内继续订阅或者升级到更高等级服务的个人客户",
    "앞으로 구십 일 안에 구독을 해지할 가능성이 높은 고객",
]


def named_binary(names):
    """The names serve for the classes, the models, the groups and the use cases."""
    rng, columns = np.random.default_rng(4), scored(600)
    columns |= {
        "y": np.where(columns["y"], *names[:2]),
        "q": np.clip(columns["p"] + rng.normal(0, 0.2, 600), 0.01, 0.99),
        "r": np.clip(columns["p"] + rng.normal(0, 0.4, 600), 0.01, 0.99),
        "g": rng.choice(names, 600),
        "day": (np.datetime64("2026-01-01") + rng.integers(0, 120, 600).astype("m8[D]")).astype(str),
    }
    config = binary(
        labels={"positive": names[0]},
        models=[{"name": name, "score": score} for name, score in zip(names, "pqr", strict=True)],
        use_cases=[{"name": names[0], "costs": {"fp": 1, "fn": 3}}, {"name": names[2], "threshold": 0.5}],
        slices=["g"],
        time={"column": "day", "every": "month"},
        output={"sections": ["comparison", "thresholds", "groups", "over_time"]},
    )
    return config, columns


def named_classes(names):
    config, columns = many_classes(len(names), 60 * len(names))
    old = config["models"][0]["scores"]
    renamed = dict(zip(old, names, strict=True))
    models = [{"scores": {renamed[name]: column for name, column in old.items()}}]
    return {**config, "models": models}, {**columns, "y": np.array([renamed[name] for name in columns["y"]])}


def rare_and_counted():
    """Four thresholds, and a positive class of one in a thousand among billions."""
    columns = scored(400)
    columns["n"] = np.where(columns["y"], 9_001, 4_000_003)
    return binary(
        count="n", thresholds=[0.1, 0.11, 0.12, 0.9], output={"sections": ["data", "thresholds", "ranking"]}
    ), columns


def two_classes(positive, negative):
    """Names that are short enough not to be called positive and negative, at four thresholds."""
    columns = scored(300)
    config = binary(
        labels={"positive": positive}, thresholds=[0.2, 0.4, 0.5, 0.8], output={"sections": ["thresholds"]}
    )
    return config, {**columns, "y": np.where(columns["y"], positive, negative)}


CASES = {
    "long names": lambda: named_binary(LONG),
    "CJK names": lambda: named_binary(CJK),
    "long classes": lambda: named_classes(LONG),
    "CJK classes": lambda: named_classes(CJK),
    "14 short classes": lambda: named_classes([f"Wombat {k}" for k in range(14)]),
    "30 long classes": lambda: named_classes([f"{LONG[0][:57]} {k}" for k in range(30)]),
    "wordy classes": lambda: two_classes("Malignant melanoma", "Uncharacteristically"),
    "two CJK classes": lambda: two_classes("解約する見込み客", "継続"),
    "rare and counted": rare_and_counted,
    "huge numbers": huge_numbers,
}
