"""Words as single tokens of a transformer: distilled from the model itself, or imputed."""

from ...tables.transformers import require_extra

try:
    from .adding import add_tokens
    from .imputed import add_words
    from .report import AddedTokens
except ImportError:
    require_extra(__name__)
    raise

__all__ = ["AddedTokens", "add_tokens", "add_words"]
