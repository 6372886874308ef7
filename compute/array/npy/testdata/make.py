"""Writes the files in this folder with NumPy: each array as .npy, and in printed.json what print shows of it."""

import json

import numpy as np

random = np.random.default_rng(1)
special = [np.nan, -np.inf, 1.5, -0.0, 100]
arrays = {
    "f4_matrix": np.array([[1, 2.5, -3], [0.125, 10, 1 / 3]], "f4"),
    "f4_exponents": np.array([1e-5, 0.1, -123456.7, np.inf], "f4"),
    "f4_special": np.array(special, "f4"),
    "f4_wrapped": (random.random((2, 2, 9)) + 0.01).astype("f4"),
    "f4_large": np.array([12345678, 87654321], "f4"),
    "f4_empty": np.zeros((3, 0, 2), "f4"),
    "f8_digits": np.array([np.pi, -2 / 3, 1]),
    "f8_exponents": np.array([1e100, np.e, 0, 1e-9]),
    "f2_vector": np.array([0.1, -2.5, 33.33, 100], "f2"),
    "f2_exponents": np.array([6e-8, 0.333, 1], "f2"),
    "c8_matrix": np.array([[1 + 2.5j, -0.25 - 10j], [complex(np.nan, np.inf), 3]], "c8"),
    "i1_elided": (np.arange(7 * 2 * 80) % 251 - 125).astype("i1").reshape(7, 2, 80),
    "u1_wrapped": np.arange(60, dtype="u1") * 4,
    "i2_scalar": np.array(-7, "i2"),
    "u2_column": np.array([[1], [65535]], "u2"),
    "i4_vector": np.array([-(2**31), 5], "i4"),
    "u4_vector": np.array([2**32 - 1, 5], "u4"),
    "i8_vector": np.array([-(2**63), 2**53 + 1], "i8"),
    "u8_vector": np.array([2**64 - 1, 0], "u8"),
}
for name, array in arrays.items():
    np.save(name, array)
np.save("fortran", np.asfortranarray(np.arange(24).reshape(2, 3, 4).astype(">f8")))
np.save("mask", np.array([True, False]))
np.save("records", np.zeros(2, [("a", "f4")]))
with open("printed.json", "w") as file:
    json.dump({name: str(array) for name, array in arrays.items()}, file, indent=1)
