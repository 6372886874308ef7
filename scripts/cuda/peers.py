"""The work of `tandem bench` in CUDA, CUB and PyTorch.

A peer takes a problem's shape and returns its name, a function that queues the work once, and a
function that says whether the first such call gave the right result.
"""

import ctypes
import functools
import subprocess
from collections.abc import Callable
from pathlib import Path

import cupy
import numpy
import torch

DEVICE = "cuda"

Peer = tuple[str, Callable[[], object], Callable[[], bool]]

# This makes CUDA of a textbook kernel, as Head in internal/textbook makes GLSL of it.
HEAD = """typedef unsigned int uint;
#define MAIN extern "C" __global__ void run(const float* __restrict__ a, const uint* __restrict__ u, float* c)
#define FN __device__
#define SHARED __shared__
#define ADD(to, value) atomicAdd(&(to), value)
#define GID make_uint3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, 0)
#define LID threadIdx
#define WID blockIdx
#define barrier __syncthreads
#define inversesqrt rsqrtf
"""

SAXPY = """extern "C" __global__ void run(const float4* x, float4* y) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 u = x[i], v = y[i];
    y[i] = make_float4(0.5f * u.x + v.x, 0.5f * u.y + v.y, 0.5f * u.z + v.z, 0.5f * u.w + v.w);
}"""


def hashed(n: int) -> numpy.ndarray:
    """Return the words of Kernel.Inputs in internal/textbook."""
    h = numpy.arange(n, dtype=numpy.uint32) * numpy.uint32(2654435761)
    return (h ^ (h >> numpy.uint32(15))) * numpy.uint32(2246822519)


def upload(array: numpy.ndarray) -> torch.Tensor:
    """Return a copy on the device. PyTorch does little with unsigned words, so they go as signed."""
    return torch.from_numpy(array.view(numpy.int32) if array.dtype == numpy.uint32 else array).to(DEVICE, copy=True)


def rand(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.rand(shape, dtype=dtype, device=DEVICE)


def near(got: torch.Tensor, want: torch.Tensor, relative: float = 1e-4, absolute: float = 0.0) -> bool:
    return bool(((got - want).abs() <= absolute + relative * want.abs()).all())


def launcher(source: str, groups: tuple[int, ...], group: tuple[int, ...], *tensors: torch.Tensor) -> Callable[[], None]:
    kernel = cupy.RawKernel(source, "run", options=("--use_fast_math",))
    pointers = tuple(numpy.uint64(t.data_ptr()) for t in tensors)

    def launch(_alive: object = tensors) -> None:
        kernel(groups, group, pointers)

    return launch


def textbook(stem: Path) -> Peer:
    """The peer of a kernel that `tandem bench --export` wrote, with plain Go's result beside it."""
    text = stem.with_suffix(".k").read_text()
    x, y, groups_x, groups_y, floats, words = map(int, text.split()[1:7])
    a = upload((hashed(floats) >> numpy.uint32(8)).astype(numpy.float32) / numpy.float32(1 << 24))
    c = torch.zeros_like(a)

    def right() -> bool:
        want = upload(numpy.fromfile(stem.with_suffix(".f32"), numpy.float32))
        return near(c[:len(want)], want, 1e-3, 1e-6) and not c[len(want):].any()

    return "CUDA", launcher(HEAD + text, (groups_x, groups_y), (x, y), a, upload(hashed(words)), c), right


def saxpy(n: int) -> Peer:
    x, y = rand(n), rand(n)
    want = y + 0.5 * x
    return "CUDA", launcher(SAXPY, (n // 1024,), (256,), x, y), lambda: near(y, want, 1e-6)


@functools.cache
def cub_library(folder: Path) -> ctypes.CDLL:
    path = folder / "cub.so"
    source = Path(__file__).with_name("cub.cu")
    subprocess.run(["nvcc", "-O2", "-arch=native", "-shared", "-Xcompiler", "-fPIC", "-o", path, source], check=True)
    return ctypes.CDLL(str(path))


CUB: dict[str, Callable[[numpy.ndarray], numpy.ndarray]] = {
    "reduce": lambda x: x.sum(dtype=numpy.uint32, keepdims=True),
    "scan": lambda x: x.cumsum(dtype=numpy.uint32) - x,
    "sort": numpy.sort,
}


def cub(folder: Path, kind: str, n: int) -> Peer:
    words = numpy.random.default_rng(1).integers(0, 1 << 32, n, dtype=numpy.uint32)
    x, want = upload(words), upload(CUB[kind](words))
    out, room = torch.zeros_like(want), ctypes.c_size_t()
    function = getattr(cub_library(folder), "cub_" + kind)
    function.argtypes = [ctypes.c_void_p, ctypes.POINTER(ctypes.c_size_t), ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int]

    def call(scratch: int | None) -> None:
        if status := function(scratch, ctypes.byref(room), x.data_ptr(), out.data_ptr(), n):
            raise RuntimeError(f"CUB's {kind} gave the status {status}")

    call(None)
    scratch = torch.empty(max(room.value, 1), dtype=torch.uint8, device=DEVICE)
    return "CUB", lambda: call(scratch.data_ptr()), lambda: torch.equal(out, want)


def in_torch(function: Callable, inputs: list[torch.Tensor], out: torch.Tensor | None = None, absolute: float = 0.0, name: str = "PyTorch") -> Peer:
    """The peer that calls a function, into out if there is one. The same in double precision judges it."""
    call = functools.partial(function, *inputs) if out is None else functools.partial(function, *inputs, out=out)

    def right() -> bool:
        wide = [x.to(torch.complex128 if x.is_complex() else torch.float64) for x in inputs]
        got, want = (torch.as_tensor(result, device=DEVICE) for result in (call(), function(*wide)))
        return near(got, want, absolute=absolute)

    return name, call, right


def product(m: int, n: int, k: int, *batch: int) -> Peer:
    return in_torch(torch.matmul, [rand(*batch, m, k), rand(*batch, k, n)], rand(*batch, m, n), name="cuBLAS")


def half_product(n: int) -> Peer:
    side = round(n**0.5)
    a, b = rand(side, side).half(), rand(side, side).half()
    call = functools.partial(torch.mm, a, b, out_dtype=torch.float32)
    return "cuBLAS", call, lambda: near(call(), a.double() @ b.double())


def run_and_read(n: int) -> Peer:
    state = torch.zeros(n, device=DEVICE)
    return "PyTorch", lambda: state.add_(1).cpu(), lambda: bool((state == 1).all())


def sort_pairs(n: int) -> Peer:
    keys = torch.randint(0, 2**31 - 1, (n,), dtype=torch.int32, device=DEVICE)

    def right() -> bool:
        order = numpy.argsort(keys.cpu().numpy(), kind="stable")
        values, indices = torch.sort(keys, stable=True)
        return torch.equal(indices, upload(order)) and torch.equal(values, keys[indices])

    return "PyTorch", lambda: torch.sort(keys, stable=True), right


def fft(shape: tuple[int, ...], axes: int) -> Peer:
    x = rand(*shape, dtype=torch.complex64)
    points = x.numel() if axes == 2 else shape[-1]
    return in_torch(torch.fft.fft2 if axes == 2 else torch.fft.fft, [x], absolute=1e-6 * points)


BY_KIND: dict[str, Callable[..., Peer]] = {
    "saxpy": saxpy,
    "map": saxpy,
    "matrix product": lambda n: product(*[round(n**0.5)] * 3),
    "half product": half_product,
    "run and read": run_and_read,
    "shape map": lambda n: in_torch(functools.partial(torch.mul, other=2.0), [rand(n)], rand(n)),
    "shape sum to host": lambda n: in_torch(lambda x: x.sum().item(), [rand(n)]),
    "shape float scan": lambda n: in_torch(functools.partial(torch.cumsum, dim=0), [rand(n)], rand(n)),
    "shape sort pairs": sort_pairs,
    "shape product": product,
    "array softmax": lambda *shape: in_torch(functools.partial(torch.softmax, dim=1), [rand(*shape)]),
    "array layer norm": lambda rows, n: in_torch(
        lambda x, gain, bias: torch.nn.functional.layer_norm(x, (n,), gain, bias), [rand(rows, n), rand(n), rand(n)], absolute=1e-5
    ),
    "array sum of rows": lambda rows, n: in_torch(functools.partial(torch.sum, dim=1), [rand(rows, n)], rand(rows)),
    "array sum of columns": lambda rows, n: in_torch(functools.partial(torch.sum, dim=0), [rand(rows, n)], rand(n)),
    "array products": lambda batch, m, n, k: product(m, n, k, batch),
    "array fft": lambda *shape: fft(shape, 1),
    "array 2-d fft": lambda *shape: fft(shape, 2),
}


def peer_of(kind: str, shape: tuple[int, ...], folder: Path) -> Peer | None:
    """Return the peer of a problem, or None. The folder has the exported kernels."""
    if kind.startswith("textbook "):
        return textbook(folder / f"{kind.split()[1]}-{shape[0]}")
    if kind in CUB:
        return cub(folder, kind, *shape)
    return BY_KIND[kind](*shape) if kind in BY_KIND else None


def start() -> str:
    """Return the card's name."""
    if not torch.cuda.is_available():
        raise SystemExit("PyTorch finds no NVIDIA GPU; run tandem bench alone")
    torch.set_float32_matmul_precision("highest")  # no TF32
    return torch.cuda.get_device_name()


def wait() -> None:
    torch.cuda.synchronize()
