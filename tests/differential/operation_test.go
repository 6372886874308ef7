package differential

import "github.com/tandem-gpu/tandem/shaders/tree"

// operation applies an operator or a built-in function that gives a t.
func (g *generator) operation(t *tree.Type, depth int) expr {
	switch {
	case t.Class == tree.Matrix:
		return g.matrixOperation(t, depth)
	case g.chance(8):
		return apply("mix", g.args(depth, t, t, t.WithKind(tree.Bool))...).within(smallFloat)
	case t.Kind == tree.Bool:
		return g.logic(t, depth)
	case t.Kind == tree.Float:
		return g.floatOperation(t, depth)
	case g.wildly(10):
		return g.wildConversion(t, depth)
	case g.chance(35):
		return g.integerFunction(t, depth)
	}
	return g.integerOperator(t, depth)
}

func (g *generator) logic(t *tree.Type, depth int) expr {
	number := t.WithKind(pick(g, tree.Int, tree.Uint, tree.Float))
	if t.Class == tree.Vector {
		if g.chance(20) {
			return apply("not", g.args(depth, t)...)
		}
		return apply(pick(g, "lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual"), g.args(depth, number, number)...)
	}
	switch g.IntN(8) {
	case 0, 1:
		return infix(g.expr(t, depth-1), pick(g, "&&", "||"), g.expr(t, depth))
	case 2:
		v := g.values(depth, t, t)
		return infix(v[0], "^^", v[1])
	case 3:
		return expr{"!" + g.expr(t, depth-1).at(unaryLevel), unaryLevel, 0}
	case 4:
		return apply(pick(g, "any", "all"), g.args(depth, tree.VectorOf(tree.Bool, 2+g.IntN(3)))...)
	case 5:
		whole := g.anyType(1)
		v := g.values(depth, whole, whole)
		return infix(v[0], pick(g, "==", "!="), v[1])
	}
	v := g.values(depth, number, number)
	return infix(v[0], pick(g, "<", ">", "<=", ">="), v[1])
}

func (g *generator) integerOperator(t *tree.Type, depth int) expr {
	scalar := tree.ScalarOf(t.Kind)
	op := pick(g, "+", "-", "*", "&", "|", "^", "+", "*", "<<", ">>", "/", "%", "-x", "~x")
	if g.wildly(25) {
		op = pick(g, "/", "%")
	}
	switch op {
	case "-x", "~x":
		return expr{op[:1] + " " + g.expr(t, depth-1).at(unaryLevel), unaryLevel, 0}
	case "<<", ">>":
		count := pick(g, t, scalar).WithKind(pick(g, tree.Int, tree.Uint))
		v := g.values(depth, t, count)
		return infix(v[0], op, g.divisor(v[1], count))
	case "/", "%": // undefined for a negative remainder, and left to the driver for a negative quotient
		v := g.values(depth, t, pick(g, t, scalar))
		if t.Kind == tree.Int && !g.wild {
			v[0] = infix(v[0], "&", atom("0xFFFFFF"))
		}
		return infix(v[0], op, g.divisor(v[1], t))
	default:
		v := g.values(depth, t, pick(g, t, t, scalar, t.WithKind(tree.Int))) // an int converts to a uint
		first := g.IntN(2)
		return infix(v[first], op, v[1-first])
	}
}

// cellsVar stands for the arrays in which each lane has cells for atomics.
const cellsVar varSet = 1 << 63

func (g *generator) integerFunction(t *tree.Type, depth int) expr {
	bits := func(e expr) expr { return infix(e, "&", atom("15")) }
	switch n := g.IntN(10); {
	case n == 0 && t.Kind == tree.Int:
		return apply(pick(g, "bitCount", "findLSB", "findMSB"), g.args(depth, t.WithKind(pick(g, tree.Int, tree.Uint)))...)
	case n == 1 && t.Kind == tree.Int:
		return apply(pick(g, "abs", "sign"), infix(g.expr(t, depth-1), ">>", atom("1")))
	case (n == 2 || g.wildly(25)) && t == intType && g.noWrite&cellsVar == 0:
		g.noWrite |= cellsVar
		v := g.args(depth, t, t)
		g.noWrite, g.writes = g.noWrite&^cellsVar, g.writes|cellsVar
		cell := atom("cells[lane]")
		if g.wildly(80) {
			cell = atom("%s[%s]", pick(g, "cells", "counts", "slots"), g.mine())
		}
		if g.chance(25) {
			return apply("atomicCompSwap", cell, bits(v[0]), bits(v[1]))
		}
		return apply("atomic"+pick(g, "Add", "Min", "Max", "And", "Or", "Xor", "Exchange"), cell, v[0])
	case n <= 2 && t.Kind == tree.Uint:
		return g.carry(t, depth)
	case n == 3:
		v := g.args(depth, t, intType, intType)
		return apply("bitfieldExtract", v[0], bits(v[1]), bits(v[2]))
	case n == 4:
		v := g.args(depth, t, t, intType, intType)
		return apply("bitfieldInsert", v[0], v[1], bits(v[2]), bits(v[3]))
	case n == 5:
		return apply("bitfieldReverse", g.args(depth, t)...)
	case n == 6:
		name := map[tree.Kind]string{tree.Int: "floatBitsToInt", tree.Uint: "floatBitsToUint"}[t.Kind]
		return apply(name, infix(g.expr(t.WithKind(tree.Float), depth-1), "+", atom("0.5"))) // never a zero, whose sign is free
	case n == 7:
		return apply("clamp", g.expr(t, depth-1), atom("%s(5)", t), atom("%s(1000000)", t))
	}
	return apply(pick(g, "min", "max"), g.args(depth, t, pick(g, t, tree.ScalarOf(t.Kind)))...)
}

// carry calls a built-in function that has an out parameter.
func (g *generator) carry(t *tree.Type, depth int) expr {
	var bit varSet
	v := g.operands(traceVar, append(g.makers(depth, []*tree.Type{t, t}, g.expr), func() (e expr) {
		e, bit = g.place(t, depth-1, true)
		return e
	})...)
	if bit == 0 {
		return v[0]
	}
	return apply(pick(g, "uaddCarry", "usubBorrow"), v...)
}

func (g *generator) floatOperation(t *tree.Type, depth int) expr {
	n := 2 + g.IntN(3)
	switch g.IntN(12) {
	case 0:
		quarter := infix(g.expr(t, depth-1), "*", atom("0.25"))
		return apply(pick(g, "floor", "ceil", "trunc", "roundEven", "sign"), quarter)
	case 1:
		return pick(g, apply("mod", g.expr(t, depth-1), atom("4.0")), apply("abs", g.leaf(t, 0)))
	case 2:
		return apply(pick(g, "min", "max", "step"), g.args(depth, t, t)...)
	case 3:
		return apply("fma", g.args(depth, t, t, t)...).within(17 * smallFloat)
	case 4: // an int converts to a float
		v := g.values(depth, t, t.WithKind(tree.Int))
		return infix(v[0], "+", infix(v[1], "&", atom("7")).within(7))
	case 5, 6, 7:
		if t.Class == tree.Vector && g.chance(50) {
			return g.product(depth, tree.MatrixOf(tree.Float, n, t.Rows), tree.VectorOf(tree.Float, n))
		}
		return g.rowProduct(t, n, depth)
	case 8:
		return g.product(depth, pick(g, t, floatType), t)
	}
	v := g.values(depth, t, pick(g, t, floatType))
	return infix(v[0], pick(g, "+", "-"), v[1])
}

// rowProduct gives a t by summing over n components.
func (g *generator) rowProduct(t *tree.Type, n, depth int) expr {
	const products = 4 * smallFloat * smallFloat
	row := tree.VectorOf(tree.Float, n)
	switch {
	case t.Rows == 3 && g.chance(30):
		return apply("cross", g.args(depth, t, t)...).within(products)
	case t.Class == tree.Vector:
		return g.product(depth, row, tree.MatrixOf(tree.Float, t.Rows, n))
	case n < 4 && g.chance(30):
		return apply("determinant", g.args(depth, tree.MatrixOf(tree.Float, n, n))...).within(2 * smallFloat * products)
	}
	return apply("dot", g.args(depth, row, row)...).within(products)
}

func (g *generator) product(depth int, x, y *tree.Type) expr {
	v := g.values(depth, x, y)
	return infix(v[0], "*", v[1]).within(4 * v[0].bound * v[1].bound)
}

func (g *generator) matrixOperation(t *tree.Type, depth int) expr {
	switch n := 2 + g.IntN(3); g.IntN(7) {
	case 0:
		return apply("transpose", g.expr(tree.MatrixOf(tree.Float, t.Rows, t.Cols), depth-1))
	case 1:
		return apply("outerProduct", g.args(depth, t.Item(), tree.VectorOf(tree.Float, t.Cols))...).within(smallFloat * smallFloat)
	case 2:
		return apply("matrixCompMult", g.args(depth, t, t)...).within(smallFloat * smallFloat)
	case 3:
		return g.product(depth, tree.MatrixOf(tree.Float, n, t.Rows), tree.MatrixOf(tree.Float, t.Cols, n))
	case 4:
		e := g.product(depth, floatType, t)
		return expr{"-" + e.at(postfixLevel), unaryLevel, e.bound}
	}
	v := g.values(depth, t, pick(g, t, floatType))
	return infix(v[0], pick(g, "+", "-"), v[1])
}
