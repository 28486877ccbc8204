"""A predicted number with its interval, to the digits that the models earn."""

from dataclasses import dataclass

GENERAL_CAVEAT = (
    "The general yield model learned from patents, which report only reactions that worked. It explains about a "
    "fifth of the variation in their yields, and cannot warn of failure: go by its 90% range."
)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    """The 90% interval is from `low` to `high`."""
    unit: str
    """% for a yield."""

    def __str__(self) -> str:
        return f"{self.number} (90% interval {self.interval})"

    @property
    def number(self) -> str:
        return (
            f"{self.rounded(self.value)}{self.unit}"
            if self.unit == "%"
            else f"{self.rounded(self.value)} {self.unit}".strip()
        )

    @property
    def interval(self) -> str:
        low, high = self.rounded(self.low), self.rounded(self.high)
        percent = "%" * (self.unit == "%")
        return f"{low}-{high}%" if percent and low >= 0 else f"{low} to {high}{percent}"

    def cells(self) -> list[str]:
        return [str(self.rounded(number)) for number in (self.value, self.low, self.high)]

    def to_dict(self) -> dict[str, float | list[float]]:
        return {"value": self.rounded(self.value), "interval": [self.rounded(self.low), self.rounded(self.high)]}

    def rounded(self, number: float) -> float:
        if self.unit == "%":
            return round(number)
        width = self.high - self.low
        return round(number, 1 if width > 0.3 else 2 if width > 0.03 else 4) + 0.0  # no negative zero
