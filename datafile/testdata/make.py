"""Write this folder's .npy files with NumPy, as an outside reference for the tests."""

import numpy as np

grid = np.arange(12).reshape(4, 3)
np.save("grid-f4.npy", grid.astype("<f4"))
np.save("grid-big-f8.npy", grid.astype(">f8"))
np.save("grid-f2.npy", grid.astype("<f2"))
np.save("grid-fortran-3d.npy", np.asfortranarray(grid.reshape(2, 2, 3).astype(">i2")))
np.save("grid-flat-u1.npy", grid.ravel().astype("u1"))
np.save("complex.npy", np.array([1 + 2j, 3 - 4j], ">c8"))
np.save("matrix.npy", np.arange(6, dtype="i1").reshape(1, 2, 3))
np.save("scalar.npy", np.float64(2.5))
np.save("empty.npy", np.zeros((0, 3)))
np.save("latin1.npy", np.array([(1, 2)], [("größe", "i1"), ("it's\xa0\"", "i1")]))
with open("utf8.npy", "wb") as file:
    np.lib.format.write_array(file, np.array([(1, 2)], [("größe", "i1"), ("Δt", "i1")]), version=(3, 0))

rows = [((1.5, -2, 0.125), 1234.5, 7, True), ((4, 5, 6), 0.25, 4000, False)]
fields = [("pos", "<f4", (3,)), ("mass", "<f4"), ("id", "<u4"), ("alive", "?")]
np.save("bodies.npy", np.array(rows, fields))

inner = [("x", ">f8"), ("y", "i1"), ("z", "<f2")]
odd = np.dtype([("ALIVE", "?"), ("note", "U3"), ("Id", ">i8"), (("kg", "mass"), "<f8"), ("pos", inner)], align=True)
with open("bodies-odd.npy", "wb") as file:
    table = np.array([(alive, "abc", n, mass, pos) for pos, mass, n, alive in rows], odd)
    np.lib.format.write_array(file, table, version=(2, 0))
