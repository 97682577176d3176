"""Creation, products, solvers, transforms, complex numbers, random draws and graphs, beyond their usual forms."""

from collections.abc import Callable
from typing import Any

import numpy as np
import oracle
import paddle
from paddle import fft, geometric, linalg, signal
from paddle.nn import functional
from record import case, given, ints, legacy_op, rand

RECENT = paddle.__version__ >= "3.1"


def regular(*shape: int, dtype: str = "float32") -> Any:
    return (rand(*shape, low=-0.7, high=0.7) + 4 * np.roll(np.eye(shape[-1]), 1, 0)).astype(dtype)


def real(*values: Any) -> list[Any]:
    """Outputs cannot be complex."""
    return [paddle.as_real(v) if paddle.is_complex(v) else v for v in values]


def on_complex(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *pairs: real(*function(*[paddle.as_complex(p) for p in pairs]))


def moments(x: Any, precision: float) -> Any:
    """The mean and the deviation, rounded so far that any right generator gives the same."""
    x = x.astype("float64")
    mean = x.mean()
    return paddle.floor(paddle.stack([mean, ((x - mean) ** 2).mean().sqrt()]) / precision + 0.5)


# Creation
case("arange-forms", lambda x: [x + 0, paddle.arange(0, 1, 0.1, "float32"), paddle.arange(0.5, 3.2, 0.3, "float64"), paddle.arange(5, -4, -2, "int32"), paddle.arange(2**40, 2**40 + 3), paddle.arange(1, 8, 3, "float32")], rand(1))
case("arange-tenths", lambda x: [x + 0, *[paddle.arange(0, n / 10, 0.1, "float32") for n in (3, 6, 7, 9, 11, 12)], paddle.arange(1, 1.3, 0.1, "float64"), paddle.arange(0, 0.9, 0.3, "float32")], rand(1))
case("arange-of-tensors", lambda a, b, c: [paddle.arange(a, b, c, "float32"), paddle.arange(a, b * 4, 2, "int64")], given([0.5]), given([3.1]), given([0.4]), also=[(given([0.0]), given([0.9]), given([0.3])), (given([0.0]), given([0.7]), given([0.1]))], exact=True)
case("linspace-forms", lambda x: [x + 0, paddle.linspace(0, 1, 1), paddle.linspace(3, -7, 2), paddle.linspace(-5, 9, 6, "int32"), paddle.linspace(0, 10, 4, "int64"), paddle.linspace(0.1, 0.9, 7, "float64"), paddle.logspace(-1, 3, 5, 2.0, "float64"), paddle.logspace(0, 3, 4, 10, "int32"), paddle.logspace(2, 5, 1)], rand(1))
case("linspace-of-tensors", lambda a, b, n: [paddle.linspace(a, b, n), paddle.logspace(a, b, n, 3.0)], given([-1.5]), given([2.0]), given([5], "int32"), also=[(given([2.0]), given([1.0]), given([2], "int32"))])
case("eye-forms", lambda x: [paddle.eye(3, dtype="int64"), paddle.eye(2, 4, "float64"), paddle.eye(paddle.shape(x)[:1], paddle.shape(x)[1:]), paddle.eye(paddle.shape(x)[:1])], rand(3, 2), also=[(rand(1, 4),)])
case("triangles", lambda x, i: [*[f(x, k) for f in (paddle.tril, paddle.triu) for k in (-9, -1, 0, 2, 9)], paddle.tril(i), paddle.triu(i > 4, 1)], rand(2, 3, 4), ints(4, 2), also=[(rand(1, 5, 2), ints(1, 3))])
case("triangle-indices", lambda x: [x + 0, paddle.tril_indices(4, 3, -1), paddle.tril_indices(2, 5, 7, "int32"), paddle.triu_indices(4, 3, -2), paddle.triu_indices(3, 5, 2, "int32")], rand(1))
case("diagonals", lambda v, m: [paddle.diag(v, 2, 7), paddle.diag(v, -1, -1), paddle.diag(m, 1), paddle.diag(m, -2), paddle.diagflat(m, 1), paddle.diag_embed(m, -1, 0, 2), paddle.diag_embed(m, 2, 2, 0), paddle.diag_embed(v, 1, 1, 0)], rand(3), ints(3, 4), also=[(rand(1), ints(4, 2))])
case("meshgrid-of-three", lambda a, b, c: paddle.meshgrid(a, b, c), ints(2), ints(3), ints(), also=[(ints(1), ints(4), ints())])
case("one-hot-forms", lambda i, j: [functional.one_hot(i, 10), functional.one_hot(j, 12)], ints(2, 3, dtype="int32"), ints(), refuse=[((ints(2, 3, low=10, high=12, dtype="int32"), ints()), ["one_hot"])])
case("sequence-mask-forms", lambda n, m: [functional.sequence_mask(n), functional.sequence_mask(n, 3, "bool"), functional.sequence_mask(n, m, "float32")], ints(2, 2, high=6), given([7], "int32"), also=[(ints(3, 1, low=1, high=4), given([2], "int32"))])
case("full-forms", lambda x: [paddle.full([2], 2**53 - 1, "int64"), paddle.full_like(x, float("inf")), paddle.full_like(x, 3.7, "int32"), paddle.ones_like(x, "bool"), paddle.full([], -0.1, "float64"), paddle.full([1, 2], 200, "uint8"), paddle.assign(np.array([[True], [False]])), paddle.assign(np.array([1, -2], "int32"))], rand(2, 1))
case("vander", lambda x: [paddle.vander(x), paddle.vander(x, 2, True)], rand(3))

# Products
case("einsum-forms", lambda a, b, c: [paddle.einsum(e, *xs) for e, xs in [("ijk,kl,lm->mji", (a, b, c)), ("i...,ij->j...", (a, a[0])), ("ab,bc", (b, c)), ("...j,jk", (a, b))]], rand(2, 2, 3), rand(3, 4), rand(4, 5), also=[(rand(3, 3, 1), rand(1, 2), rand(2, 2))])
case("products-in-float64", lambda a, b, v: [paddle.kron(a, b), paddle.dot(v, v), paddle.mv(b, v), paddle.addmm(v, a[0], b, 0.25, 3.0), paddle.cross(a, a * a, 2), linalg.multi_dot([v, b, b, v]), paddle.trace(a, -1, 1, 2)], rand(2, 2, 3, dtype="float64"), rand(3, 3, dtype="float64"), rand(3, dtype="float64"))
case("products-of-integers", lambda a, b: [paddle.kron(a, b), paddle.cross(a, b, 1), paddle.dot(a, b), paddle.trace(a, 5), paddle.outer(a, b)], ints(2, 3, low=-9, dtype="int32"), ints(2, 3, dtype="int32"))
case("bilinear", lambda x, y, w, b: [functional.bilinear(x, y, w, b), functional.bilinear(x, y, w)], rand(2, 3), rand(2, 4), rand(5, 3, 4), rand(1, 5), also=[(rand(1, 3), rand(1, 4), rand(5, 3, 4), rand(1, 5))])
case("linear", lambda x, w, b: [functional.linear(x, w, b), functional.linear(x[0, 0], w, b), functional.linear(x, w)], rand(2, 2, 3), rand(3, 4), rand(4))

# Solvers and decompositions
for name, shape in {"tall": (2, 5, 3), "wide": (3, 6), "square": (4, 4), "column": (4, 1), "large": (30, 27)}.items():
    case(f"qr-signs-{name}", lambda x: [*linalg.qr(x), *linalg.qr(x, "complete"), linalg.qr(x, "r")], rand(*shape, dtype="float64"))
    case(f"lu-{name}", lambda x: [*linalg.lu(x, get_infos=True), *linalg.lu_unpack(*linalg.lu(x))], rand(*shape, dtype="float64"))
    case(f"svd-full-{name}", lambda x: (lambda u, s, v: [s, u @ u.transpose([*range(x.ndim - 2), x.ndim - 1, x.ndim - 2]), paddle.abs(u[..., :1]), paddle.abs(v[..., :1, :]), (v * v).sum(-1), linalg.pinv(x)])(*linalg.svd(x, True)), rand(*shape, dtype="float64"))
case("lu-of-singular", lambda x: linalg.lu(x, get_infos=True), given([[[1, 2, 4], [2, 4, 8], [4, 8, 1]], [[0, 0, 0], [0, 1, 0], [0, 0, 2]]]), exact=True)
case("svd-of-low-rank", lambda x: (lambda u, s, v: [s, (u * s.unsqueeze(-2)) @ v])(*linalg.svd(x)), given([[[0, 1, 0], [0, 0, 1], [0, 0, 0]], [[1, 1, 1], [1, 1, 1], [1, 1, 1]], [[0, 0, 0], [0, 0, 0], [0, 0, 0]]]), exact=True)
case("eigh-upper", lambda x: (lambda w, v: [w, paddle.abs(v)])(*linalg.eigh(x, "U")), rand(2, 6, 6, dtype="float64"), also=[(rand(1, 1, 1, dtype="float64"),), (rand(1, 28, 28, dtype="float64"),)])
case("eigvals-order", lambda a, b, c, d: real(*[w for x in (a, b, c, d) for w in (linalg.eigvals(x), linalg.eig(x)[0])]), rand(6, 2, 2, dtype="float64"), rand(6, 3, 3, dtype="float64"), rand(3, 4, 4, dtype="float64"), rand(2, 5, 5, dtype="float64"))
case("eig", lambda x: (lambda w, v: [paddle.sort(w.real()), paddle.sort(w.imag()), paddle.sort(paddle.abs(v))])(*linalg.eig(x)), rand(3, 5, 5, dtype="float64"), also=[(rand(1, 12, 12, dtype="float64"),), (given([np.roll(np.eye(4), 1, 0)], "float64"),)])
case("determinants", lambda x, y: [linalg.det(x), linalg.slogdet(x), linalg.slogdet(y), linalg.det(y)], rand(2, 3, 5, 5), given([[1, 2], [2, 4]]), exact=True)
case("conditions", lambda x: [linalg.cond(x, p) for p in (None, "fro", "nuc", 1, -1, 2, -2, np.inf)], regular(2, 3, 3))
case("ranks", lambda x, t, h: [linalg.matrix_rank(x), linalg.matrix_rank(x, t), linalg.matrix_rank(x[0]), linalg.matrix_rank(h, hermitian=True), linalg.matrix_rank(h, 1.5, True)], given([[[1, 2, 3], [2, 4, 6]], [[1, 0, 3], [2, 4, 6]]]), given([0.1, 5]), given([[-2, 9, 9], [0, 1, 9], [0, 0, 0]]), exact=True)
case("pinv-hermitian", lambda x: linalg.pinv(x + x.T, hermitian=True), rand(4, 4, dtype="float64"))
case("solve-dynamic", lambda a, b, v: [linalg.solve(a, b), linalg.solve(a, v), linalg.triangular_solve(a + 9, b, False, True)], regular(2, 3, 3), rand(2, 3, 2), rand(3), also=[(regular(1, 4, 4), rand(1, 4, 1), rand(4))])
case("solve-of-singular", lambda a, b: linalg.solve(a, b), regular(2, 2), rand(2, 1), refuse=[((given([[1, 2], [2, 4]]), rand(2, 1)), ["solve"])])
case("cholesky-of-one-triangle", lambda x: [linalg.cholesky(x), linalg.cholesky(x, True)], rand(2, 3, 3, low=-1, high=1) + 4 * np.eye(3, dtype="float32"))
for driver in ("gels", "gelsy", "gelsd", "gelss"):
    count = {"gels": 2, "gelsy": 3}.get(driver, 4)
    for name, (left, right) in {"tall": [(5, 3), (5, 2)], "wide": [(2, 4), (2, 1)], "batch": [(2, 4, 3), (2, 4, 2)]}.items():
        case(f"lstsq-{driver}-{name}", lambda a, b, d=driver, n=count: linalg.lstsq(a, b, driver=d)[:n], rand(*left, dtype="float64"), rand(*right, dtype="float64"))
case("lstsq-of-low-rank", lambda a, b: linalg.lstsq(a, b, 1e-5, "gelsd"), given([[1, 2], [2, 4], [3, 6]]), rand(3, 2), exact=True)
case("householder-product", lambda x, t: linalg.householder_product(x, t), rand(4, 3), rand(2))

# Transforms
for length in (1, 2, 12, 35, 37, 64, 74, 400):
    case(f"fft-length-{length}", on_complex(lambda z: [fft.fft(z), fft.ifft(z, norm="ortho"), fft.rfft(z.real()), fft.ihfft(z.imag(), norm="forward")]), rand(2, length, 2, dtype="float64"))
case("fft-many-axes", on_complex(lambda z: [fft.fftn(z), fft.ifftn(z, [2, 6], [2, 0], "forward"), fft.fft2(z.real()), fft.ifft2(z.real(), axes=[0, 1]), fft.rfftn(z.real(), axes=[2, 0]), fft.ihfftn(z.real()), fft.ihfft2(z.imag(), [5, 3])]), rand(3, 4, 5, 2))
case("fft-to-real", on_complex(lambda z: [fft.hfft(z), fft.hfft(z, 5, 0, "ortho"), fft.irfftn(z), fft.irfftn(z, [4, 7], [2, 1], "forward"), fft.hfftn(z), fft.hfft2(z, [3, 3])]), rand(3, 4, 5, 2))
case("fft-dynamic", lambda x: real(fft.rfft(x), fft.irfft(fft.rfft(x)), fft.fft2(x, norm="ortho")), rand(2, 6), also=[(rand(3, 9),)])
case("fft-of-integers", lambda x: real(fft.fft(x), fft.fftfreq(5, 0.5), fft.rfftfreq(6)), ints(6))
case("frames-on-axis-0", lambda x: [signal.frame(x, 3, 2, 0), signal.overlap_add(signal.frame(x, 3, 2, 0), 3, 0), signal.overlap_add(x, 1), signal.frame(x, 2, 5)], ints(8, 2, 3), also=[(ints(3, 1, 7),)])

case("mel-spectrogram", lambda x: paddle.matmul(paddle.audio.functional.compute_fbank_matrix(8000, 50, 6), paddle.abs(signal.stft(x, 50, 20)) ** 2), rand(2, 130), tolerance=1e-3)

# Complex numbers
UNARY = "exp expm1 log log1p log2 log10 sqrt square reciprocal sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh sign sgn conj neg abs angle round stanh isnan isinf isfinite logical_not nonzero"
for name in UNARY.split():
    case(f"complex-{name}", on_complex(lambda z, name=name: [getattr(paddle, name)(z)]), rand(12, 2, low=-2.5, high=2.5))
for name in ["sigmoid", "silu", "log_sigmoid", "softsign", "softplus", "hardswish"]:
    case(f"complex-{name}", on_complex(lambda z, name=name: [getattr(functional, name)(z)]), rand(12, 2, low=-4, high=4))
for name, function in {
    "arithmetic": lambda z, w: [z + w, z - w[0], z * w, z / w, z * 2.5, z + 1.5, 1 - z, z / 4, z * w.real(), w.real() / z, z + w.imag()],
    "literals": lambda z, w: [z * (1 + 2j), w + 3j, paddle.full([2], 1 - 2j, "complex64")],
    "powers": lambda z, w: [z**2, z**-0.5, z**w],
    "equality": lambda z, w: [z == w, z == z.conj(), z != w, z == z + 0],
    "order": lambda z, w: [z < w, z >= w, z > z.conj(), z <= z.conj()],
    "closeness": lambda z, w: [paddle.isclose(z, w, 0.5, 1.0), paddle.isclose(z, z)],
    "products": lambda z, w: [z @ w, paddle.matmul(z, w, True, True), paddle.dot(z, w), paddle.kron(z, w), paddle.trace(z), paddle.outer(z, w)],
    "einsum": lambda z, w: [paddle.einsum("ij,jk,kl->li", z, w, z)],
    "cross": lambda z, w: [paddle.cross(z, w, 1)],
    "moves": lambda z, w: [z.T, z.reshape([-1]), paddle.concat([z, w], 1), paddle.stack([z, w]), *paddle.split(z, [1, 2]), z[1:, ::2], z.unsqueeze(0).squeeze(0), z.flip(0), z.roll(1, 1), z.tile([2, 1]), *z.unbind(1)],
    "expand": lambda z, w: [z[0].expand([2, 3]), paddle.shape(w), paddle.numel(z), *paddle.broadcast_tensors([z[0], w])],
    "gathers": lambda z, w: [paddle.gather(z, paddle.arange(2)), paddle.index_select(w, paddle.arange(1, 3), 1)],
    "choices": lambda z, w: [paddle.where(z.real() > 0, z, w)],
    "pads": lambda z, w: [functional.pad(z, [1, 0, 0, 2], value=1.5), functional.pad(w.unsqueeze(0), [1, 2], "reflect", data_format="NCL")],
    "triangles": lambda z, w: [paddle.tril(z), paddle.triu(w, 1), paddle.diagonal(z, 1)],
    "diag": lambda z, w: [paddle.diag(z), paddle.diag(w[0], 1, 2)],
    "sums": lambda z, w: [z.sum(), z.sum(0, keepdim=True), w.mean(1), paddle.add_n([z, w])],
    "cumsum": lambda z, w: [z.cumsum(1), w.cumsum()],
    "prod": lambda z, w: [z.prod(1), w.prod()],
    "cumprod": lambda z, w: [z.cumprod(0), w.cumprod(-1)],
    "casts": lambda z, w: [z.astype("complex128"), z.astype("float32"), w.real().astype("complex64"), w.astype("bool"), z.astype("int32")],
    "creation": lambda z, w: [paddle.zeros_like(z), paddle.ones_like(w), paddle.eye(2, dtype="complex64"), paddle.ones([2], "complex128"), paddle.polar(z.abs(), w.real()), paddle.complex(z.real()[0], w.imag())],
    "constant": lambda z, w: [z * paddle.assign(np.array([1 + 2j, -3j, 4], "complex64")), w],
    "norms": lambda z, w: [linalg.norm(z), linalg.norm(w, 1, 1)],
    "inverse": lambda z, w: [linalg.inv(z), linalg.matrix_power(w, 3), linalg.matrix_power(w, -1)],
    "determinants": lambda z, w: [linalg.det(z), linalg.slogdet(w)],
    "triangular-solve": lambda z, w: [linalg.triangular_solve(z, w), linalg.triangular_solve(z, w, False, True)],
    "lu": lambda z, w: [*linalg.lu(z), *linalg.lu_unpack(*linalg.lu(w))],
    "qr": lambda z, w: [*linalg.qr(z), *linalg.qr(w[:, :2], "complete")],
    "svd": lambda z, w: (lambda u, s, v: [u @ v, u.abs(), w])(*linalg.svd(z[:2])),
    "eigh": lambda z, w: (lambda s, v: [s, v.abs(), (v * s.astype("complex64")) @ v.conj().T, linalg.eigvalsh(w)])(*linalg.eigh(z, "U")),
    "eig": lambda z, w: (lambda s, v: [s.real().sort(), s.imag().sort(), v.abs().sort(), linalg.eigvals(w).abs().sort()])(*linalg.eig(z)),
    "real-likes": lambda z, w: [paddle.zeros_like(z, "float32"), paddle.full_like(w, 2, "int32"), paddle.scale(z, 2.0, 1.0, False)],
    "assignments": lambda z, w: [paddle.static.setitem(z + 0, 0, w[1]), paddle.static.setitem(z + 0, (slice(None), 1), 2.0), w[paddle.arange(2)]],
    "frames": lambda z, w: [signal.frame(z, 2, 1).real(), w],
}.items():
    case(f"complex-{name}", on_complex(function), rand(3, 3, 2), rand(3, 3, 2), tolerance=1e-3)
case("angle-of-real", lambda x: [paddle.angle(x), paddle.conj(x)], given([-2, 0, 3]), exact=True)

# Random draws
case("seeded-uniform", lambda x: [x + paddle.uniform([3], seed=7), paddle.uniform([400], "float64", 2, 5, 123)], rand(3))
case("seeded-gaussian", lambda x: [x + paddle.tensor.random.gaussian([3], 1.0, 2.0, 7), paddle.tensor.random.gaussian([51], seed=5, dtype="float64")], rand(3))
case("random-moments", lambda x: [x + 0, moments(paddle.rand([40000]), 0.1), moments(paddle.randn([40000]), 0.1), moments(paddle.normal(3.0, 2.0, [40000]), 0.2), moments(paddle.randint(-3, 8, [40000]), 1), paddle.randperm(9).sort()], rand(1))
case("random-counts", lambda x: [moments(paddle.poisson(x.expand([40000]) * 16), 0.5), moments(paddle.poisson(x.expand([40000]) * 400), 1), moments(paddle.bernoulli(x.expand([40000])), 0.125), moments(paddle.multinomial(paddle.concat([x, x * 0, x * 3]), 40000, True), 0.3)], given([0.25]), exact=True)
case("random-but-certain", lambda x, p: [paddle.multinomial(p, 2).sort(), paddle.bernoulli(p.sign()), functional.gumbel_softmax(x, hard=True, axis=0), functional.gumbel_softmax(x / 1000, 0.5).sum(-1), paddle.distribution.Dirichlet(p + 1).sample([2]).sum(-1), paddle.randint_like(x, 4, 5)], given([[1000, 0], [0, 1000]]), given([[0, 0.5, 0.2], [3, 0, 1]]), exact=True)

# Graphs
SOURCES, TARGETS = given([0, 1, 2, 0, 3], "int32"), given([1, 2, 1, 0, 1], "int32")
POOLS = ("sum", "mean", "max", "min")
case("segments-with-gaps", lambda x, i: [getattr(geometric, f"segment_{p}")(x, i) for p in POOLS], rand(5, 2, 2, dtype="float64"), given([1, 1, 3, 3, 4], "int64"), refuse=[((rand(5, 2, 2, dtype="float64"), given([1, 0, 3, 3, 4], "int64")), ["segment_pool"])])
case("send-u-recv", lambda x, i, s, t, n: [*[geometric.send_u_recv(v, s, t, p) for p in POOLS for v in (x, i)], geometric.send_u_recv(x, s, t, "max", 6), geometric.send_u_recv(x, s, t, "mean", n)], rand(4, 3), ints(4, low=-9), SOURCES, TARGETS, given([3], "int32"))
case("send-ue-recv", lambda x, e, s, t: [geometric.send_ue_recv(x, e, s, t, m, p) for m, p in zip(("add", "sub", "mul", "div"), POOLS, strict=True)], rand(4, 2, 3), rand(5, 1, 3, low=0.5), SOURCES, TARGETS)
case("send-uv", lambda x, y, s, t: [geometric.send_uv(x, y, s, t, m) for m in ("add", "sub", "mul", "div")], rand(4, 1), rand(4, 2, 3, low=0.5), SOURCES, TARGETS)
case("send-of-vectors", lambda x, e, s, t: [geometric.send_uv(x, x, s, t, "mul"), geometric.send_ue_recv(x, e, s, t, "add", "max", 5)], rand(4), rand(5), SOURCES, TARGETS)
case("reindex", lambda x, n, c: [*geometric.reindex_graph(x, n, c), *geometric.reindex_heter_graph(x, [n, n + 1], [c, c])], given([5, 1, 2], "int64"), given([8, 9, 1, 4, 7, 9, 5], "int64"), given([2, 3, 2], "int32"))
GRAPH = given([3, 2, 0, 3, 1, 0, 2], "int64"), given([0, 2, 2, 5, 7], "int64"), given([2, 1, 0], "int64")
case("weighted-neighbours", lambda r, c, x: [*geometric.weighted_sample_neighbors(r, c, r.astype("float32") + 1, x, 4), geometric.weighted_sample_neighbors(r, c, r.astype("float32") + 1, x, 2)[1]], *GRAPH)

if oracle.PIR:
    case("ormqr", lambda x, t, y: [linalg.ormqr(x, t, y), linalg.ormqr(x, t, y, False, True)], rand(3, 3), rand(3), rand(3, 3))
    case("svd-lowrank", lambda x: linalg.svd_lowrank(x, 3)[1], rand(5, 3, dtype="float64"))
    case("cholesky-inverse", lambda x: linalg.cholesky_inverse(x), regular(3, 3))
    case("svdvals", lambda x: [linalg.svdvals(x), linalg.matrix_norm(x, "nuc"), linalg.matrix_norm(x, -2)], rand(2, 3, 4))
    case("ranks-within-tolerances", lambda x, t: [linalg.matrix_rank(x, atol=t), linalg.matrix_rank(x, rtol=0.3), linalg.matrix_rank(x, atol=0.0), linalg.matrix_rank(x, atol=1.0, rtol=t / 9)], rand(2, 3, 4), given([0.1, 2.5]))
    case("random-gamma-binomial", lambda x: [moments(paddle.standard_gamma(x.expand([40000]) * 16), 0.5), moments(paddle.standard_gamma(x.expand([40000])), 0.25), moments(paddle.binomial(paddle.full([40000], 300), x.expand([40000])), 1.5), moments(x.expand([40000]).exponential_(0.5), 0.5)], given([0.25]), exact=True)
    case("random-in-place", lambda x: [moments(paddle._C_ops.uniform_inplace(x.expand([40000]), 2, 9, 0, 0, 0, 1), 0.5), moments(paddle._C_ops.gaussian_inplace(x.expand([40000]), 1, 2, 0), 0.5)], rand(1))
else:
    case("hops", lambda r, c, x: [*paddle.incubate.graph_khop_sampler(r, c, x, [5, 5], r * 10, True)], *GRAPH)
    case("fc", lambda x, w, b: [*legacy_op("fc", {"Input": x, "W": w, "Bias": b}, {"Out": "float32"}, in_num_col_dims=1, activation_type="relu"), *legacy_op("fc", {"Input": x, "W": w[:3]}, {"Out": "float32"}, in_num_col_dims=2)], rand(2, 2, 3), rand(6, 4), rand(4))
    case("old-matmul-of-vectors", lambda v, m: [legacy_op("matmul", {"X": x, "Y": y}, {"Out": "float32"}, alpha=2.0, transpose_X=s, transpose_Y=t)[0] for x, y, s, t in [(v, v, False, False), (v, m, False, False), (m, v, True, False), (v, v, True, True)]], rand(3), rand(2, 3, 3))
    case("old-fills", lambda x: [*legacy_op("fill_zeros_like", {"X": x}, {"Out": "float32"}), *legacy_op("fill_any", {"X": x}, {"Out": "float32"}, value=2.5)], rand(2, 3))
    case("seeded-batch-like", lambda x: legacy_op("uniform_random_batch_size_like", {"Input": x}, {"Out": "float32"}, shape=[3, -1], output_dim_idx=1, seed=3, diag_num=2, diag_step=2, diag_val=9.0), rand(2, 3), also=[(rand(4, 3),)])
    case("seeded-truncated-gaussian", lambda x: x + legacy_op("truncated_gaussian_random", {}, {"Out": "float32"}, shape=[20], mean=1.0, std=0.5, seed=3)[0], rand(1))
    case("stft-operator", lambda x, w: real(*[legacy_op("stft", {"X": x, "Window": w}, {"Out": "complex64"}, n_fft=6, hop_length=2, normalized=n, onesided=True)[0] for n in (True, False)]), rand(2, 11), rand(6))
if RECENT:
    case("lu-solve", lambda a, b: [linalg.lu_solve(b, *linalg.lu(a), t) for t in "NT"], rand(2, 3, 3, dtype="float64"), rand(3, 2, dtype="float64"))
    case("slogdet-as-pair", lambda x: list(paddle.compat.slogdet(x)), rand(2, 3, 3))
    case("range-inclusive", lambda x: [x + 0, paddle.range(0, 1, 0.25), paddle.range(1, 8, 3, "int64"), paddle.range(5, 0, -2)], rand(1))
    case("arange-of-mixed-types", lambda x: [x + 0, paddle.arange(0.5, 4.2, 1.5, "int64"), paddle.arange(3, 1), paddle.arange(0, 2, 0.5)], rand(1))
    case("empty-matrices", lambda x, y: [linalg.det(x), linalg.inv(x), *linalg.qr(y), linalg.svdvals(y), linalg.matrix_power(x, 2), paddle.kron(x, y), paddle.tril(y), paddle.trace(y)], rand(0, 2, 2), rand(0, 3, 2))
