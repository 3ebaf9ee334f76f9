"""An imputer as a scikit-learn transformer."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Floats
from .._util.packages import require_package
from ..corpus.contexts import Sentence
from ..errors import ModelError, SettingsError
from ..imputer import Imputer, load
from ..persistence.folder import fingerprints

require_package("sklearn", "TextVectorizer")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns texts, or lists of tokens, into vectors.

    It learns nothing. Its clones hold only the path, and its pickles also the model's fingerprint.

    :param model: A model folder.
    :param method: :meth:`Imputer.embed` or :meth:`Imputer.encode`.
    """

    method, correct_typos = "embed", True  # for pickles from before there was a choice

    def __init__(
        self, model: str | os.PathLike[str], method: str = "embed", correct_typos: bool = True
    ) -> None:
        self.model, self.method, self.correct_typos = model, method, correct_typos

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Open the model, and accept no other from now on. Only ``encode`` minds its memory."""
        self._require_method()
        self._opened = self.model, load(self.model)
        self.fingerprint_ = " ".join(fingerprints(self._opened[1]))
        return self

    def transform(self, X: Iterable[Sentence]) -> Floats:
        """:returns: float32, shape ``(n_texts, width)``."""
        self._require_method()
        imputer = self._imputer()
        vectorise = imputer.encode if self.method == "encode" else imputer.embed
        return vectorise(X, correct_typos=self.correct_typos)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        return np.array([f"textvectorizer{n}" for n in range(self._imputer().width)], object)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_opened"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype, tags.requires_fit = [], False
        return tags

    def _imputer(self) -> Imputer:
        if not hasattr(self, "fingerprint_"):
            self.fit()
        if hasattr(self, "_opened") and self._opened[0] == self.model:
            return self._opened[1]
        imputer = load(self.model)
        fit, memory = fingerprints(imputer)
        needed = f"{fit} {memory}" if self.method == "encode" else fit
        if not self.fingerprint_.startswith((needed, imputer._formerly.get(self.method, needed))):
            raise ModelError(
                f"{self.model} is not the model that this TextVectorizer was fitted with, so its "
                "vectors would be others. Restore that model, or fit the classifier again."
            )
        self._opened = self.model, imputer
        return imputer

    def _require_method(self) -> None:
        if self.method not in ("embed", "encode"):
            raise SettingsError(f"method cannot be {self.method!r}. Choose embed or encode.")
