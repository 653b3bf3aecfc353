"""Near misses for a name that is not known."""

from g6.core.kernel.suggest import did_you_mean

__all__ = ["did_you_mean"]
