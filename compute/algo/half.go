package algo

import (
	"context"

	"github.com/tandem-gpu/tandem/compute"
)

// A HalfMatrix is a matrix of half-precision floats.
type HalfMatrix = MatrixOf[compute.Half]

// MatMulHalf sets c to the product a·b. It is GemmHalf with alpha 1 and beta 0.
func MatMulHalf(ctx context.Context, c Matrix, a, b HalfMatrix) error {
	return gemm(ctx, "MatMulHalf", c, a, b, 1, 0)
}

// GemmHalf is Gemm for operands of half precision. Their products are exact, and the sums are float32.
// It uses a GPU's matrix units if Info.Matrices lists such a product. Those add in an order of their own, and
// may round toward zero, so the result differs in its last bits from other devices', though not from run to run.
func GemmHalf(ctx context.Context, c Matrix, a, b HalfMatrix, alpha, beta float32) error {
	return gemm(ctx, "GemmHalf", c, a, b, alpha, beta)
}
