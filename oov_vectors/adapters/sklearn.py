"""An imputer as a scikit-learn transformer."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Floats
from .._util.packages import require_package
from ..corpus.contexts import Sentence
from ..imputer import Imputer, load

require_package("sklearn", "TextVectorizer")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns texts, or lists of tokens, into the vectors of :meth:`Imputer.embed`.

    It learns nothing, and its clones and pickles hold only the path.

    :param model: A model folder.
    """

    def __init__(self, model: str | os.PathLike[str]) -> None:
        self.model = model

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Open the model."""
        self._opened = self.model, load(self.model)
        return self

    def transform(self, X: Iterable[Sentence]) -> Floats:
        """:returns: float32, shape ``(n_texts, width)``."""
        return self._imputer().embed(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        return np.array([f"textvectorizer{n}" for n in range(self._imputer().width)], object)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_opened"}

    def _imputer(self) -> Imputer:
        if not hasattr(self, "_opened") or self._opened[0] != self.model:
            self.fit()
        return self._opened[1]
