"""Any array that NumPy can hold is read rightly or refused."""

import numpy as np
import pytest
from gensim.models import KeyedVectors

import oov_vectors
from oov_vectors.errors import TableError
from oov_vectors.tables.read import read_table

KEYS = ["a", "b", "c"]
VALUES = np.array([[1.0, 2], [3, 4], [5, 6]])


@pytest.fixture(params=["pair", "gensim", "file"])
def read(request, tmp_path):
    def read(array):
        if request.param == "pair":
            return read_table((KEYS, array))
        if request.param == "gensim":
            vectors = KeyedVectors(2)
            vectors.add_vectors(KEYS, VALUES)
            vectors.vectors = array
            return read_table(vectors)
        np.save(tmp_path / "vectors.npy", array)
        np.save(tmp_path / "words.npy", KEYS)
        return read_table(tmp_path / "vectors.npy")

    return read


@pytest.mark.parametrize("dtype", [">f2", ">f4", ">f8", "longdouble", "i1", ">u8", "U3", "f4,f4"])
def test_any_real_numbers_become_floats_that_every_library_takes(read, dtype):
    array = np.array(list(map(tuple, VALUES)), dtype)
    vectors = read(array).vectors
    assert vectors.dtype in (np.float16, np.float32, np.float64)
    np.testing.assert_array_equal(vectors, VALUES)


@pytest.mark.parametrize("dtype", ["complex64", "datetime64[ns]", "timedelta64[ns]"])
def test_other_values_are_refused(read, dtype):
    with pytest.raises(TableError, match="no matrix of numbers"):
        read(VALUES.astype(int).astype(dtype))


@pytest.mark.parametrize(
    "array",
    [
        VALUES * 1e60,
        VALUES * 1e300,
        VALUES * [[1], [1], [1e39]],
        (VALUES * 1e60).astype(str),
    ],
)
def test_values_that_float32_cannot_hold_are_refused(read, array):
    with pytest.raises(TableError, match=r"float32.*Scale the vectors"):
        read(array)


@pytest.mark.parametrize("scale", [1e-60, 1e-20, 1e20])
def test_a_table_whose_squares_float32_cannot_hold_is_not_fitted(toy, scale):
    vectors = toy.table.vectors.astype(np.float64) * scale
    with pytest.raises(TableError, match="Scale the vectors"):
        oov_vectors.fit((toy.table.keys, vectors), model="neighbours")


def test_masked_rows_and_rows_that_vanish_in_float32_are_not_fitted_on(caplog):
    array = np.ma.masked_equal(VALUES * [[1], [1e-60], [1]], 1)
    assert read_table((KEYS, array)).usable_rows.tolist() == [False, False, True]
    assert "of zeros" in caplog.text
